set(vector_sources back_pointers.c smooth.c stored_evidence.c)
target_sources(cp_gpu PRIVATE ${vector_sources} notes.c passages.c path.c tempo.c twins.c)
set_source_files_properties(${vector_sources} TARGET_DIRECTORY cp_gpu
                            PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math")
