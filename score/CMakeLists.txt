add_library(cp_score OBJECT bars.c draft.c load.c lookup.c midi.c midi_drums.c remas_data.c
                            remas_file.c smf.c text.c)
