cp_add_test(prompter test_prompter.c ../rehearsal.c LIBRARIES cp_support)
cp_add_test(cue_sheet test_cue_sheet.c LIBRARIES cp_io)
cp_add_test(config test_config.c LIBRARIES cp_cli cp_offline)
cp_add_test(cues_program test_program.c LIBRARIES cp_run cp_support)
