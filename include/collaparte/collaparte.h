// All of libcollaparte.
#ifndef COLLAPARTE_COLLAPARTE_H
#define COLLAPARTE_COLLAPARTE_H

#include "collaparte/accompanist.h"
#include "collaparte/aligner.h"
#include "collaparte/array.h"
#include "collaparte/clean.h"
#include "collaparte/conductor.h"
#include "collaparte/cores.h"
#include "collaparte/cues.h"
#include "collaparte/device.h"
#include "collaparte/engine.h"
#include "collaparte/follower.h"
#include "collaparte/haar.h"
#include "collaparte/insight.h"
#include "collaparte/rehearsals.h"
#include "collaparte/score.h"
#include "collaparte/sound.h"
#include "collaparte/spectrogram.h"
#include "collaparte/stats.h"
#include "collaparte/status.h"

#endif
