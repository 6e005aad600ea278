const express = require("express");
const psl = require("psl");

module.exports = express().get("/:host", (request, response) => {
  response.send(psl.get(request.params.host));
});
