heed_layer(report USES evaluate)
heed_embed(heed_report assets *)
