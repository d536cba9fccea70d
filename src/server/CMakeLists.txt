heed_layer(server USES document report LIBRARIES httplib::httplib PkgConfig::libutf8proc)
heed_embed(heed_server assets *)
