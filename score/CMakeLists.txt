add_library(cp_score OBJECT bars.c draft.c load.c lookup.c midi.c midi_drums.c smf.c text.c)
