"""Any game whose episodes can be stepped: compiled, native or Gymnasium."""
