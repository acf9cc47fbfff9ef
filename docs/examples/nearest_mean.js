// The minimum-distance rule in JavaScript, behind exactclass's protocol:
//   exactclass check --method minimum-distance -- node docs/examples/nearest_mean.js
const readline = require("node:readline");

function predict(X, y, queries) {
  const classes = [...new Set(y)];
  const means = classes.map((label) => {
    const rows = X.filter((_, i) => y[i] === label);
    return rows[0].map((_, j) => rows.reduce((sum, row) => sum + row[j], 0) / rows.length);
  });
  return queries.map((query) => {
    const squared = means.map((mean) => mean.reduce((sum, m, j) => sum + (query[j] - m) ** 2, 0));
    return classes[squared.indexOf(Math.min(...squared))];
  });
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, options, X, y, queries } = JSON.parse(line);
  const reply = options.metric ? { skip: "only Euclidean distance" } : { labels: predict(X, y, queries) };
  console.log(JSON.stringify({ id, ...reply }));
});
