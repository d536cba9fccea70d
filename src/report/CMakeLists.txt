heed_layer(report USES evaluate LIBRARIES PkgConfig::re2)
heed_embed(heed_report assets *)
