# How makers and variants are written. A word may take a case ending: «боїнга», «ембраері».
makers:
  boeing: [boeing, boing, боїнг, боінг, боинг, b, б]
  airbus: [airbus, аеробус, аэробус, ейрбас, аірбас, эйрбас, еірбас, ербас, аірбус, a, а]
  embraer: [embraer, ембраер, эмбраер, эмбраэр, erj, e, е]
  bombardier: [bombardier, бомбардьє, бомбардье, de havilland]
  atr: [atr, атр]
  antonov: [antonov, антонов, an, ан]
variants:
  max: [макс]
  neo: [нео]
  dreamliner: [дрімлайнер, дримлайнер]
  jumbo: [джамбо]
  dash: [деш, даш]
other:
  fillers: [літак, самолет, самольот, лайнер, борт, тип, модель, моделі, на, у, в, з]
