// The music stand: a page that shows the score and the player's place, and takes their commands.
// It is served by a thread of its own, which only reads events and queues commands.
#ifndef COLLAPARTE_REMOTE_WEB_STAND_H
#define COLLAPARTE_REMOTE_WEB_STAND_H

#include "remote/commands.h"

typedef struct CpStand CpStand;

/// Listens on "[ADDRESS:]PORT", as cp_listener_open() says. Browsers wait until it is started.
CpStatus cp_stand_new(const char* endpoint, CpStand** stand, CpError* error);

/// `handler` is copied. Its engine and repertoire must last until the stand is stopped, and the
/// scores as they were loaded until it is freed.
CpStatus cp_stand_start(CpStand* stand, const CpCommandHandler* handler, int sample_rate,
                        CpError* error);

/// Browsers wait until it is started again. It accepts NULL.
void cp_stand_stop(CpStand* stand);

/// Says whether a MIDI instrument is the only input, so that silence is no fault. For any thread.
void cp_stand_expect_keyboard(CpStand* stand, bool is_only_input);

/// It accepts NULL.
void cp_stand_free(CpStand* stand);

/// The page's address, with its token.
const char* cp_stand_address(const CpStand* stand);

/// Whether other devices can reach it.
bool cp_stand_is_on_network(const CpStand* stand);

/// Takes over an open file of HTML that stands alone, and gives every stand a button that opens it
/// in place of any earlier one. For any thread.
void cp_stand_offer_report(CpStand* stand, int file);

#endif
