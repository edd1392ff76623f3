// Takes orders through JSON, groups and sorts them, searches a graph, and fills in a template.
// Usage: mujs workload.js ROUNDS
var state = 1;
function next(bound) {
  state = state * 16807 % 2147483647;
  return state % bound;
}

var products = ["lamp", "desk chair", "kettle", "notebook", "garden hose", "cable", "teapot", "rug"];
var cities = ["Oslo", "Lima", "Osaka", "Accra", "Perth", "Quebec"];

function Order(id) {
  this.id = id;
  this.city = cities[next(cities.length)];
  this.email = "user" + next(500) + (next(9) ? "@" : " at ") + "example.org";
  this.items = [];
  for (var n = 1 + next(4); n > 0; --n)
    this.items.push({ name: products[next(products.length)], count: 1 + next(5), cents: 99 + next(9000) });
}
Order.prototype.total = function () {
  return this.items.reduce(function (sum, item) { return sum + item.count * item.cents; }, 0);
};

function check(order) {
  if (!/^[a-z]+\d*@([a-z]+\.)+[a-z]{2,4}$/.test(order.email)) throw new Error("bad address in " + order.id);
}

function summarise(orders) {
  var byCity = {}, rejected = 0;
  orders.forEach(function (order) {
    try {
      check(order);
      byCity[order.city] = (byCity[order.city] || 0) + Order.prototype.total.call(order);
    } catch (error) {
      rejected += error.message.length;
    }
  });
  var rows = [];
  for (var city in byCity) rows.push({ city: city, total: (byCity[city] / 100).toFixed(2) });
  return rows.map(function (row) {
    return "<tr><td>{city}</td><td>{total}</td></tr>".replace(/\{(\w+)\}/g, function (all, key) { return row[key]; });
  }).join("\n").length + rejected;
}

function countWords(orders) {
  var counts = {};
  var words = orders.map(function (order) { return order.items[0].name + " to " + order.city; }).join(" ").split(" ");
  for (var i = 0; i < words.length; ++i) {
    var word = words[i].charAt(0).toUpperCase() + words[i].slice(1).toLowerCase();
    counts[word] = counts.hasOwnProperty(word) ? counts[word] + 1 : 1;
  }
  return Object.keys(counts).sort().filter(function (word) { return word.indexOf("e") >= 0; }).length;
}

function shortestPaths(size) {
  var edges = [], distance = [], queue = [0], sum = 0, i;
  for (i = 0; i < size; ++i) {
    edges.push([next(size), next(size), (i + 1) % size]);
    distance.push(i ? -1 : 0);
  }
  for (var head = 0; head < queue.length; ++head) {
    var from = queue[head];
    for (i = 0; i < edges[from].length; ++i) {
      var to = edges[from][i];
      if (distance[to] >= 0) continue;
      sum += distance[to] = distance[from] + 1;
      queue.push(to);
    }
  }
  return sum;
}

var total = 0;
for (var round = Number(scriptArgs[0]); round > 0; --round) {
  var orders = [];
  for (var id = 0; id < 40; ++id) orders.push(new Order(id));
  orders.sort(function (a, b) { return a.total() - b.total() || a.id - b.id; });
  var copies = JSON.parse(JSON.stringify(orders));
  var rule = new Function("order", "return order.items.length > " + next(3) + " && order.city !== 'Lima';");
  total += summarise(copies) + countWords(copies.filter(rule)) + shortestPaths(120);
}
print(total);
