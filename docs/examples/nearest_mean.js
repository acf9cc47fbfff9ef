// The minimum-distance rule, behind exactclass's protocol.
const readline = require("node:readline");

const sum = (values) => values.reduce((total, value) => total + value, 0);

function predict(X, y, queries) {
  const classes = [...new Set(y)];
  const means = classes.map((label) => {
    const rows = X.filter((_, i) => y[i] === label);
    return rows[0].map((_, j) => sum(rows.map((x) => x[j])) / rows.length);
  });
  return queries.map((x) => {
    const far = means.map((mean) => sum(mean.map((m, j) => (x[j] - m) ** 2)));
    return classes[far.indexOf(Math.min(...far))];
  });
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, options, X, y, queries } = JSON.parse(line);
  const reply = options.metric
    ? { skip: "only Euclidean distance" }
    : { labels: predict(X, y, queries) };
  console.log(JSON.stringify({ id, ...reply }));
});
