// An XML parser that gives small trees one at a time, so that memory does not grow with the file.
#ifndef COLLAPARTE_SCORE_MUSICXML_XML_H
#define COLLAPARTE_SCORE_MUSICXML_XML_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct CpXml CpXml;
struct CpXml {
  const char* name;
  const char* text;        ///< Trimmed; empty if the element has children
  const char** attributes; ///< Names and values in turn, then NULL
  CpXml *parent, *first_child, *next;
  unsigned long line;
};

/// Gets the root, its children and their children, each as it ends. Only the last of these come
/// with their own children. The element is gone after the call.
typedef CpStatus CpOnXml(void* context, const CpXml* element, CpError* error);

/// Whether a file starts as XML does, in UTF-16 or an encoding that extends ASCII.
bool cp_is_xml(const uint8_t* bytes, size_t size);

/// Opens no file: the DTD is not read, and an entity from outside is refused.
CpStatus cp_xml_read(const uint8_t* bytes, size_t size, CpOnXml* on_element, void* context,
                     CpError* error);

// All that follows accepts NULL for an element.

static inline bool cp_xml_is(const CpXml* element, const char* name) {
  return element && strcmp(element->name, name) == 0;
}

/// The first with a name among an element and the siblings after it, or NULL.
static inline const CpXml* cp_xml_find(const CpXml* element, const char* name) {
  while (element && !cp_xml_is(element, name)) {
    element = element->next;
  }
  return element;
}

static inline const CpXml* cp_xml_child(const CpXml* element, const char* name) {
  return element ? cp_xml_find(element->first_child, name) : NULL;
}

static inline const char* cp_xml_text(const CpXml* element) {
  return element ? element->text : "";
}

/// An attribute's value, which is empty if it is absent.
static inline const char* cp_xml_get(const CpXml* element, const char* name) {
  for (const char** at = element ? element->attributes : NULL; at && *at; at += 2) {
    if (strcmp(*at, name) == 0) {
      return at[1];
    }
  }
  return "";
}

static inline bool cp_xml_says(const CpXml* element, const char* attribute, const char* value) {
  return strcmp(cp_xml_get(element, attribute), value) == 0;
}

/// Loops over the children with a name.
#define CP_XML_EACH(child, element, name)                                                          \
  for (const CpXml*(child) = cp_xml_child(element, name); (child);                                 \
       (child) = cp_xml_find((child)->next, name))

#endif
