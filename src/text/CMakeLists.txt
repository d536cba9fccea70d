find_library(CLD2_LIBRARY cld2 REQUIRED)
find_library(CLD2_TABLES cld2_full REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

# The tables of all CLD2's languages replace its smaller ones by coming first. Nothing names them, so the linker must be
# told to keep them.
heed_layer(text USES base LIBRARIES "-Wl,--push-state,--no-as-needed,${CLD2_TABLES},--pop-state" ${CLD2_LIBRARY}
                                    ${RE2_LIBRARY} ${UTF8PROC_LIBRARY} ICU::uc)
