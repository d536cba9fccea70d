heed_layer(report USES evaluate LIBRARIES ${RE2_LIBRARY})
heed_embed(heed_report assets *)
