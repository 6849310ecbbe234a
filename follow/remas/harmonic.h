// A ReMAS model of a score's notes, with bases made of harmonic tones instead of trained.
#ifndef COLLAPARTE_FOLLOW_REMAS_HARMONIC_H
#define COLLAPARTE_FOLLOW_REMAS_HARMONIC_H

#include "base/remas_model.h"
#include "collaparte/score.h"

/// The notes sound `semitones` higher than written at A = 440 Hz. Clear the model even on failure.
CpStatus cp_remas_model_notes(const CpScore* score, double semitones, CpRemasModel* model,
                              CpError* error);

#endif
