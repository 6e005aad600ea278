const request = require("supertest");
const app = require("../src/app");

test("answers with the domain", () =>
  request(app).get("/www.example.com").expect(200, "example.com"));
