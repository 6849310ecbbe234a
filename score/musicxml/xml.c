#include "score/musicxml/xml.h"

#include "base/encoding.h"
#include "base/error.h"
#include "score/text.h"

#define XML_DTD // Declares expat's limits on expansion
#include <expat.h>
#include <stdalign.h>
#include <sys/mman.h>

enum {
  TREE_DEPTH = 3, // The root's is 1
  MAX_DEPTH = 64,
  MAX_ATTRIBUTES = 100,
  MAX_DECLARATIONS = 64, // Expat recurses through entities, and scans default attributes
  MAX_TEXT_BYTES = 1024, // The rest of an element's text is dropped
  MAX_TAG_BYTES = 1 << 20,
  MAX_TREE_BYTES = 32 << 20,
  CHUNK_BYTES = 1 << 16,
};

static const float MAX_EXPANSION = 2;

typedef struct {
  XML_Parser expat;
  CpOnXml* on_element;
  void* context;
  char* stack; ///< Holds the open elements and the tree that is being built
  size_t used;
  CpXml* open;
  CpXml* elder; ///< The last child of `open`, if it is still there
  int depth, n_declarations;
  char text[MAX_TEXT_BYTES];
  size_t n_text;
  char encoding[64]; ///< The declared one, if expat does not know it
  CpStatus status;
  CpError* error;
} Parser;

static void stop(Parser* parser, CpStatus status) {
  parser->status = status;
  XML_StopParser(parser->expat, XML_FALSE);
}

static void exceed(Parser* parser, int limit, const char* what) {
  stop(parser, CP_FAIL(parser->error, CP_ERR_LIMIT, "line %lu: more than the limit of %d %s",
                       XML_GetCurrentLineNumber(parser->expat), limit, what));
}

static bool has_room(Parser* parser, size_t size) {
  if (size > MAX_TREE_BYTES - parser->used) {
    exceed(parser, MAX_TREE_BYTES >> 20, "MiB in one bar of a part");
  }
  return parser->status == CP_OK;
}

static const char* push_text(Parser* parser, const char* text, size_t length) {
  if (!length || !has_room(parser, length + 1)) {
    return "";
  }
  char* copy = memcpy(parser->stack + parser->used, text, length);
  copy[length] = '\0';
  parser->used += length + 1;
  return copy;
}

static void start_element(void* self, const char* name, const char** attributes) {
  Parser* parser = self;
  if (++parser->depth > MAX_DEPTH) {
    exceed(parser, MAX_DEPTH, "levels of nesting");
  }
  const size_t n_texts = (size_t)XML_GetSpecifiedAttributeCount(parser->expat);
  if (n_texts / 2 > MAX_ATTRIBUTES) {
    exceed(parser, MAX_ATTRIBUTES, "attributes in a tag");
  }
  const size_t size = sizeof(CpXml) + (n_texts + 1) * sizeof(char*);
  parser->used += -parser->used % alignof(CpXml);
  if (!has_room(parser, size)) {
    return;
  }
  CpXml* element = (void*)(parser->stack + parser->used);
  parser->used += size;
  *element = (CpXml){.name = push_text(parser, name, strlen(name)),
                     .text = "",
                     .attributes = (const char**)(element + 1),
                     .parent = parser->open,
                     .line = XML_GetCurrentLineNumber(parser->expat)};
  for (size_t i = 0; i < n_texts; ++i) {
    element->attributes[i] = push_text(parser, attributes[i], strlen(attributes[i]));
  }
  element->attributes[n_texts] = NULL;
  if (parser->depth > TREE_DEPTH) {
    *(parser->elder ? &parser->elder->next : &parser->open->first_child) = element;
  }
  parser->open = element;
  parser->elder = NULL;
  parser->n_text = 0;
}

static bool is_blank(int byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static void add_text(void* self, const char* text, int length) {
  Parser* parser = self;
  for (int i = 0; !parser->elder && i < length && parser->n_text < MAX_TEXT_BYTES; ++i) {
    parser->text[parser->n_text] = text[i];
    parser->n_text += parser->n_text || !is_blank(text[i]);
  }
}

static void end_element(void* self, const char* name) {
  (void)name;
  Parser* parser = self;
  if (parser->status != CP_OK) { // Expat still ends an empty element after a stop
    return;
  }
  CpXml* element = parser->open;
  while (parser->n_text && is_blank(parser->text[parser->n_text - 1])) {
    --parser->n_text;
  }
  element->text = push_text(parser, parser->text, parser->n_text);
  parser->n_text = 0;
  parser->open = element->parent;
  parser->elder = element;
  if (parser->depth-- <= TREE_DEPTH && parser->status == CP_OK) {
    const CpStatus status = parser->on_element(parser->context, element, parser->error);
    parser->used = (size_t)((char*)element - parser->stack);
    parser->elder = NULL;
    if (status != CP_OK) {
      stop(parser, status);
    }
  }
}

static void count_declaration(Parser* parser) {
  if (++parser->n_declarations > MAX_DECLARATIONS) {
    exceed(parser, MAX_DECLARATIONS, "declared entities and attributes");
  }
}

static void declare_entity(void* parser, const char* name, int is_parameter, const char* value,
                           int length, const char* base, const char* system_id,
                           const char* public_id, const char* notation) {
  (void)name, (void)is_parameter, (void)value, (void)length;
  (void)base, (void)system_id, (void)public_id, (void)notation;
  count_declaration(parser);
}

static void declare_attribute(void* parser, const char* element, const char* name, const char* type,
                              const char* value, int is_required) {
  (void)element, (void)name, (void)type, (void)value, (void)is_required;
  count_declaration(parser);
}

static int refuse_entity(XML_Parser expat, const char* context, const char* base,
                         const char* system_id, const char* public_id) {
  (void)context, (void)base, (void)system_id, (void)public_id;
  Parser* parser = XML_GetUserData(expat);
  parser->status = CP_FAIL(parser->error, CP_ERR_FORMAT,
                           "line %lu: an entity from outside the file, which is never loaded",
                           XML_GetCurrentLineNumber(expat));
  return XML_STATUS_ERROR;
}

static int note_encoding(void* self, const char* name, XML_Encoding* unused) {
  (void)unused;
  Parser* parser = self;
  snprintf(parser->encoding, sizeof parser->encoding, "%s", name);
  return XML_STATUS_ERROR;
}

static void feed(Parser* parser, const uint8_t* bytes, size_t size, const char* encoding) {
  XML_Parser expat = parser->expat;
  XML_ParserReset(expat, encoding);
  XML_SetUserData(expat, parser);
  XML_SetElementHandler(expat, start_element, end_element);
  XML_SetCharacterDataHandler(expat, add_text);
  XML_SetEntityDeclHandler(expat, declare_entity);
  XML_SetAttlistDeclHandler(expat, declare_attribute);
  XML_SetExternalEntityRefHandler(expat, refuse_entity);
  XML_SetUnknownEncodingHandler(expat, note_encoding, parser);
  XML_SetBillionLaughsAttackProtectionMaximumAmplification(expat, MAX_EXPANSION);
  for (size_t fed = 0; fed < size && parser->status == CP_OK;) {
    const size_t count = size - fed < CHUNK_BYTES ? size - fed : CHUNK_BYTES;
    fed += count;
    if (XML_Parse(expat, (const char*)bytes + fed - count, (int)count, fed == size) !=
        XML_STATUS_OK) {
      return;
    }
    // Expat scans an unfinished tag anew with each chunk. Newer versions wait until it has doubled,
    // and give no index meanwhile, so with them the refusal may come at twice the limit.
    const XML_Index parsed = XML_GetCurrentByteIndex(expat);
    if (parsed >= 0 && fed - (size_t)parsed > MAX_TAG_BYTES) {
      exceed(parser, MAX_TAG_BYTES >> 20, "MiB in one tag or comment");
    }
  }
}

static void feed_converted(Parser* parser, const uint8_t* bytes, size_t size) {
  size_t room = 3 * size; // Only used pages cost
  uint8_t* const converted = malloc(room + 1);
  if (!converted) {
    parser->status = CP_OUT_OF_MEMORY(parser->error);
  } else if (cp_convert(parser->encoding, bytes, size, "UTF-8", converted, &room)) {
    feed(parser, converted, room, "UTF-8");
  } else {
    parser->status =
        CP_FAIL(parser->error, CP_ERR_FORMAT,
                "not readable in its declared encoding, %s; save it as UTF-8", parser->encoding);
  }
  free(converted);
}

static CpStatus explain(const Parser* parser) {
  const enum XML_Error code = XML_GetErrorCode(parser->expat);
  if (parser->status != CP_OK || code == XML_ERROR_NONE) {
    return parser->status;
  }
  const unsigned long line = XML_GetCurrentLineNumber(parser->expat);
  if (code == XML_ERROR_AMPLIFICATION_LIMIT_BREACH) {
    return CP_FAIL(parser->error, CP_ERR_LIMIT,
                   "line %lu: entities expand past the limit of twice the file's size", line);
  }
  const bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
  return CP_FAIL(parser->error, code == XML_ERROR_NO_MEMORY ? CP_ERR_MEMORY : CP_ERR_FORMAT,
                 "line %lu: bad XML: %s", line,
                 is_cut ? "the file is cut short" : XML_ErrorString(code));
}

bool cp_is_xml(const uint8_t* bytes, size_t size) {
  size_t at = cp_has_utf16_mark(bytes, size) ? 2 : cp_utf8_mark_bytes(bytes, size);
  while (at < size && (!bytes[at] || is_blank(bytes[at]))) {
    ++at;
  }
  return at < size && bytes[at] == '<';
}

CpStatus cp_xml_read(const uint8_t* bytes, size_t size, CpOnXml* on_element, void* context,
                     CpError* error) {
  if (!cp_is_xml(bytes, size)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "not XML");
  }
  Parser parser = {.expat = XML_ParserCreate(NULL),
                   .on_element = on_element,
                   .context = context,
                   .stack =
                       mmap(NULL, MAX_TREE_BYTES, PROT_READ | PROT_WRITE, // Only used pages cost
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                   .error = error};
  CpStatus status = parser.expat && parser.stack != MAP_FAILED ? CP_OK : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    // An editor that changes the encoding leaves the declaration as it was, so the bytes decide.
    const bool is_wide = memchr(bytes, 0, size < 4 ? size : 4);
    const size_t mark = cp_utf8_mark_bytes(bytes, size);
    size_t start = mark;
    while (!is_wide && is_blank(bytes[start])) {
      ++start;
    }
    feed(&parser, bytes + start, size - start, is_wide ? "UTF-16" : mark ? "UTF-8" : NULL);
    if (XML_GetErrorCode(parser.expat) == XML_ERROR_INCORRECT_ENCODING) {
      feed(&parser, bytes + start, size - start, "UTF-8");
    } else if (*parser.encoding) {
      feed_converted(&parser, bytes + start, size - start);
    }
    status = explain(&parser);
    if (XML_GetErrorCode(parser.expat) == XML_ERROR_INVALID_TOKEN && !is_wide &&
        !*parser.encoding && !cp_is_utf8(bytes, size)) {
      cp_explain_more(error, "; if its encoding is not the declared one, save it as UTF-8");
    }
  }
  XML_ParserFree(parser.expat);
  munmap(parser.stack, MAX_TREE_BYTES);
  return status;
}
