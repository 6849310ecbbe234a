// Makes a backing keep to the accompanist's course, so that it is timed as their notes are.
#ifndef COLLAPARTE_ENGINE_BACKING_AIM_H
#define COLLAPARTE_ENGINE_BACKING_AIM_H

#include "conduct/course.h"
#include "render/backing.h"

/// Nothing is played from `end_quarter` on. Real-time safe.
CpBackingAim cp_backing_aim(const CpCourse* course, uint64_t frame, double end_quarter);

#endif
