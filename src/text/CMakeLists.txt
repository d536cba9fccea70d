heed_layer(text USES base LIBRARIES PkgConfig::re2 PkgConfig::libutf8proc ICU::uc)
if(CLD2_TABLES)
  # The tables of all CLD2's languages replace its smaller ones by coming first. Nothing names them, so the linker must be
  # told to keep them.
  target_link_libraries(heed_text PRIVATE "-Wl,--push-state,--no-as-needed,${CLD2_TABLES},--pop-state" ${CLD2_LIBRARY})
  target_compile_definitions(heed_text PRIVATE HEED_HAS_CLD2)
endif()
