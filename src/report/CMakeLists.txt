heed_layer(report USES base text metrics store translate)
heed_embed(heed_report style.css explorer.js)
