// Runs at CloudFront before the cache, so that all who get one language share one copy.
// `chosen` is `choose_language` of core/i18n/languages.py. front.py puts LANGUAGES and DEFAULT before this file.

var WISH = /^\s*([a-z]+)(?:[-_.@][^;\s]*)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?$/;

function chosen(field) {
  var best = { language: null, weight: 0 };
  var ranges = field ? field.value.toLowerCase().split(",").slice(0, 32) : [];
  ranges.forEach(function (range) {
    var wish = WISH.exec(range);
    var weight = wish && LANGUAGES.indexOf(wish[1]) >= 0 ? Number(wish[2] || 1) : 0;
    if (weight > best.weight) best = { language: wish[1], weight: weight };
  });
  return best.language;
}

function handler(event) {
  var request = event.request;
  // A player's own Home is never cached, and there `lang` must still win over their profile.
  if (request.uri === "/v1/home" && request.headers.authorization) return request;
  var named = chosen(request.querystring.lang);
  request.headers["accept-language"] = { value: named || chosen(request.headers["accept-language"]) || DEFAULT };
  if (named) delete request.querystring.lang;
  delete request.querystring.tz;
  return request;
}
