#include "report/html.hpp"

#include <fmt/core.h>

#include <ostream>
#include <sstream>

#include "report/page_data.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr std::string_view page_style =
#include "report/assets/page.css.inc"
    ;
constexpr std::string_view page_body =
#include "report/assets/page.html.inc"
    ;
constexpr std::string_view page_scripts[] = {
#include "report/assets/elements.js.inc"
    ,
#include "report/assets/plots.js.inc"
    ,
#include "report/assets/charts.js.inc"
    ,
#include "report/assets/address.js.inc"
    ,
#include "report/assets/details.js.inc"
    ,
#include "report/assets/table.js.inc"
    ,
#include "report/assets/page.js.inc"
};

std::string_view outcome_class(const Outline& outline) {
  const auto status = exit_status(outline.results());
  if (status == ExitStatus::failed || status == ExitStatus::regressed) {
    return "failed";
  }
  const auto doubts = outline.count(Verdict::inconclusive) + outline.count(Verdict::regressed) +
                      outline.count(Verdict::error);
  return status == ExitStatus::passed && doubts == 0 ? "passed" : "doubtful";
}

}  // namespace

void write_html(std::ostream& out, const Results& results) {
  const Outline outline(results);
  std::ostringstream plain;
  write_terminal(plain, results, {.shortens = false});
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Tandem: {outcome}</title>
<style>
{style}</style>
</head>
<body>
<header class="{outcome_class}"><p>Tandem benchmark report</p><h1>{outcome}</h1>
<ul id="warnings"></ul><ul id="variants"></ul></header>
<pre id="plain">{plain}</pre>
{body}<script id="data" type="application/json">
)",
                     fmt::arg("outcome", describe_outcome(outline)), fmt::arg("style", page_style),
                     fmt::arg("outcome_class", outcome_class(outline)),
                     fmt::arg("plain", escape_markup(plain.str())), fmt::arg("body", page_body));
  out << page_data(outline);
  out << "</script>\n<script type=\"module\">\n";
  for (const auto script : page_scripts) {
    out << script;
  }
  out << "</script>\n</body>\n</html>\n";
}

}  // namespace tandem
