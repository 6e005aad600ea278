module.exports = [
  { ignores: ["dist/", ".pnp.*", ".yarn/"] },
  { rules: { "no-unused-vars": "error" } },
];
