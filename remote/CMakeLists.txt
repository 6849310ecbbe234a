cp_folder_sources(sources "_plugin[.]c$")
add_library(cp_remote STATIC ${sources})
target_link_libraries(cp_remote PUBLIC cp_io PkgConfig::jansson PkgConfig::liblo)
cp_add_subdirectories()

enable_language(CXX)
find_path(link_folder ableton/Link.hpp REQUIRED)
cp_add_plugin(link cp_remote link/session_plugin.cpp LIBRARIES Threads::Threads)
target_include_directories(collaparte-link SYSTEM PRIVATE ${link_folder})
target_compile_definitions(collaparte-link PRIVATE LINK_PLATFORM_LINUX=1)
# Link's templates take twice as long to optimise further, and do nothing that must be fast.
target_compile_options(collaparte-link PRIVATE -O1 -Wall -Wextra -Wno-multichar
                                               $<$<BOOL:${COLLAPARTE_WERROR}>:-Werror>)
set_target_properties(collaparte-link PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
