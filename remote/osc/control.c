// liblo decodes the messages. The socket is our own, because liblo's listen on every interface.
#include "remote/osc/control.h"

#include "base/error.h"
#include "remote/osc/address.h"

#include <lo/lo.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PREFIX "/collaparte/"
#define ERROR_ADDRESS PREFIX "error"

enum {
  MAX_PACKET_BYTES = 1 << 16, // UDP's limit
  MAX_TEXT_BYTES = 1024,
  PACKETS_AT_ONCE = 64,
  BUNDLE_HEADER_BYTES = 16, // "#bundle" and a time, which is ignored: commands act at once
};

struct CpOscControl {
  int descriptor;
  struct sockaddr_storage sender;
  socklen_t sender_size;
  _Alignas(uint32_t) char packet[MAX_PACKET_BYTES];
};

static CpStatus listen_on(const char* endpoint, int* descriptor, CpError* error) {
  char whole[2 * CP_OSC_MAX_HOST_BYTES];
  snprintf(whole, sizeof whole, "%s%s", strchr(endpoint, ':') ? "" : "127.0.0.1:", endpoint);
  CpOscAddress address;
  if (!cp_osc_address_parse(whole, &address)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "the OSC control port '%s' must be a number from 1 to 65535, alone or after an "
                   "address, such as 9001 or 192.168.1.5:9001",
                   endpoint);
  }
  const char* const fault = cp_osc_address_open(&address, true, descriptor).cause;
  return fault ? CP_FAIL(error, CP_ERR_IO, "cannot listen for OSC on %s: %s", whole, fault) : CP_OK;
}

CpStatus cp_osc_control_new(const char* endpoint, CpOscControl** control, CpError* error) {
  CpOscControl* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpStatus status = listen_on(endpoint, &self->descriptor, error);
  if (status != CP_OK) {
    free(self);
    return status;
  }
  *control = self;
  return CP_OK;
}

void cp_osc_control_free(CpOscControl* control) {
  if (control) {
    close(control->descriptor);
    free(control);
  }
}

int cp_osc_control_descriptor(const CpOscControl* control) {
  return control->descriptor;
}

/// Writes the first argument as text, and says whether it is that of a button let go.
static bool read_argument(lo_message message, char text[MAX_TEXT_BYTES]) {
  const lo_type type = (lo_type)lo_message_get_types(message)[0];
  if (type == LO_STRING || type == LO_SYMBOL) {
    snprintf(text, MAX_TEXT_BYTES, "%s", (const char*)lo_message_get_argv(message)[0]);
  } else if (type == LO_CHAR) {
    snprintf(text, MAX_TEXT_BYTES, "%c", *(const char*)lo_message_get_argv(message)[0]);
  } else if (type && lo_is_numerical_type(type)) { // liblo counts the list's end as one
    lo_arg number; // A copy, since liblo leaves 64-bit numbers unaligned
    const void* const bytes = lo_message_get_argv(message)[0];
    memcpy(&number, bytes, type == LO_INT32 || type == LO_FLOAT ? sizeof number.i : sizeof number);
    snprintf(text, MAX_TEXT_BYTES, "%.7g", (double)lo_hires_val(type, &number) + 0.0);
  }
  return type == LO_FALSE || strcmp(text, "0") == 0;
}

static void read_message(char* bytes, size_t size, CpOnOscCommand* on_command, void* context) {
  lo_message message = *bytes == '/' ? lo_message_deserialise(bytes, size, NULL) : NULL;
  // Old senders leave out the list of types when there is no argument.
  const bool is_bare = *bytes == '/' && (strnlen(bytes, size) / 4 + 1) * 4 == size;
  if (!message && !is_bare) {
    return;
  }
  char argument[MAX_TEXT_BYTES] = "";
  CpOscCommand command = {bytes, argument,
                          .is_release = message && read_argument(message, argument)};
  if (message) {
    lo_message_free(message);
  }
  if (strcmp(bytes, ERROR_ADDRESS) == 0) {
    return; // Two programs could answer each other for ever
  }
  if (strncmp(bytes, PREFIX, strlen(PREFIX)) == 0) {
    char* value = bytes + strlen(PREFIX);
    command.verb = strsep(&value, "/");
    command.is_in_address = value && *value;
    command.value = command.is_in_address ? value : argument;
  }
  on_command(context, &command);
}

/// A bundle's elements each follow their size. Those of an inner bundle follow its header in just
/// the same way, so stepping over every header visits all the messages in order.
void cp_osc_control_parse(char* bytes, size_t size, CpOnOscCommand* on_command, void* context) {
  size_t element_bytes = size;
  for (size_t at = 0; element_bytes > 0 && element_bytes <= size - at && element_bytes % 4 == 0;) {
    if (element_bytes >= BUNDLE_HEADER_BYTES && memcmp(bytes + at, "#bundle", 8) == 0) {
      at += BUNDLE_HEADER_BYTES;
    } else {
      read_message(bytes + at, element_bytes, on_command, context);
      at += element_bytes;
    }
    uint32_t big_endian = 0;
    if (size - at >= sizeof big_endian) {
      memcpy(&big_endian, bytes + at, sizeof big_endian);
      at += sizeof big_endian;
    }
    element_bytes = ntohl(big_endian);
  }
}

void cp_osc_control_receive(CpOscControl* control, CpOnOscCommand* on_command, void* context) {
  for (int i = 0; i < PACKETS_AT_ONCE; ++i) {
    control->sender_size = sizeof control->sender;
    const ssize_t size = recvfrom(control->descriptor, control->packet, sizeof control->packet, 0,
                                  (struct sockaddr*)&control->sender, &control->sender_size);
    if (size < 0) {
      return;
    }
    cp_osc_control_parse(control->packet, (size_t)size, on_command, context);
  }
}

void cp_osc_control_refuse(CpOscControl* control, const char* reason) {
  lo_message message = lo_message_new();
  if (!message) {
    return;
  }
  size_t size = 0;
  void* const packet = lo_message_add_string(message, reason)
                           ? NULL
                           : lo_message_serialise(message, ERROR_ADDRESS, NULL, &size);
  if (packet) {
    (void)sendto(control->descriptor, packet, size, 0, (struct sockaddr*)&control->sender,
                 control->sender_size);
  }
  free(packet);
  lo_message_free(message);
}
