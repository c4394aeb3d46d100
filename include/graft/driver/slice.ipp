#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/slice.hpp>
#include <graft/expr/parse.hpp>
#include <graft/slice/slice.hpp>

namespace graft::driver {

namespace detail {
inline result<range> parse_range(const slice_request& asked, expr extent, arena& symbols) {
  const auto lookup = [&](std::string_view name) {
    const auto bound = asked.sizes.sizes.find(name);
    if (bound != asked.sizes.sizes.end()) return expr(bound->second);
    const expr size = symbols.find_symbol(name);
    return size.known() ? size : symbols.symbol(name, {0, int64_max});
  };
  const result<expr> begin = asked.begin.empty() ? expr(0) : parse_expr(asked.begin, lookup);
  const result<expr> end = asked.end.empty() ? extent : parse_expr(asked.end, lookup);
  if (begin && end) return range{*begin, *end};
  return failure(error_kind::request,
                 {"in the range ", quote(asked.begin + ":" + asked.end), ": ", (begin ? end : begin).error().message});
}
}  // namespace detail

GRAFT_INLINE result<slice_report> slice(const toolchain& tools, const slice_request& asked) {
  const result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  if (!subject) return subject.error();
  const result<value_id> value = subject->find(asked.value);
  if (!value) return value.error();
  const fact& target = (*subject)[*value];
  const std::int64_t rank = to_signed(target.dims.size()), axis = asked.axis < 0 ? asked.axis + rank : asked.axis;
  if (axis < 0 || axis >= rank)
    return failure(error_kind::request, {quote(asked.value), " is ", target, ", which has no axis ", asked.axis});
  const result<range> part = detail::parse_range(asked, target.dims[to_index(axis)], subject->known().space().symbols);
  if (!part) return part.error();
  slice_report report{*subject, *value, whole(target.dims), {}, subject->known().warnings()};
  report.wanted[to_index(axis)] = *part;
  const result<needs> needed = graft::slice(subject->known(), *tools.inferers, *value, report.wanted);
  if (!needed) return needed.error();
  const graph& main = subject->model().main;
  for (const node_id id : needed->fallbacks)
    report.warnings.push_back(
        concat({describe(main, main.nodes[to_index(id)]), ": the slice falls back to the whole of its inputs"}));
  for (const value_id input : subject->inputs()) {
    const std::optional<region> box = (*needed)[input];
    report.inputs.push_back({input, box.has_value(), (*subject)[input].ranked ? box : std::nullopt});
  }
  return report;
}

GRAFT_INLINE std::string to_text(const slice_report& report) {
  abbreviator brief;
  detail::text_rows rows;
  for (const auto& [value, needed, part] : report.inputs) {
    const char* otherwise = needed ? "all" : "not needed";
    std::vector<std::string> ranges;
    for (const range dim : part.value_or(region())) ranges.push_back(concat({brief(dim.begin), ":", brief(dim.end)}));
    rows.push_back({std::string(report.subject.name(value)), part ? "[" + join(ranges) + "]" : otherwise});
  }
  return concat({printable(report.subject.name(report.value)), report.wanted, " needs\n", detail::columns(rows),
                 detail::where(brief)});
}

GRAFT_INLINE std::string to_json(const slice_report& report) {
  json inputs = json::object();
  for (const auto& [value, needed, part] : report.inputs) {
    json ranges;
    if (needed) ranges = part ? json::array() : json("all");
    for (const range dim : part.value_or(region()))
      ranges.push_back(json::array({detail::formula_to_json(dim.begin), detail::formula_to_json(dim.end)}));
    detail::append_member(inputs, report.subject.name(value), std::move(ranges));
  }
  return detail::one_line({{"inputs", inputs}, {"warnings", report.warnings}});
}

}  // namespace graft::driver
