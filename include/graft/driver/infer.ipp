#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/infer.hpp>
#include <graft/expr/abbreviate.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/infer/explain.hpp>

namespace graft::driver {

namespace detail {
[[nodiscard]] inline bool has_integers(const fact& inferred) {
  return inferred.has_value && std::ranges::all_of(inferred.value, [](element item) {
           return origin_of(item.integer()) != symbol_origin::lost;
         });
}

[[nodiscard]] inline json describe_fact(const fact& inferred) {
  const bool is_tensor = inferred.kind == value_kind::tensor || inferred.kind == value_kind::unknown;
  json out{{"dtype", is_tensor && inferred.type != dtype::undefined ? json(to_string(inferred.type)) : json()},
           {"shape", inferred.ranked ? json::array() : json()}};
  for (const expr dim : inferred.dims) out["shape"].push_back(formula_to_json(dim));
  if (has_integers(inferred)) {
    json& value = out["value"] = json::array();
    for (const element item : inferred.value) value.push_back(formula_to_json(item.integer()));
  }
  if (!is_tensor) {
    out["kind"] = to_string(inferred.kind);
    out["length"] = formula_to_json(inferred.length);
    for (const fact& item : inferred.items) out["items"].push_back(describe_fact(item));
  }
  if (inferred.trusted) out["trusted"] = true;
  return out;
}

[[nodiscard]] inline std::vector<std::string> brief_dims(const fact& inferred, abbreviator& brief) {
  std::vector<std::string> out;
  out.reserve(inferred.dims.size());
  for (const expr dim : inferred.dims) out.push_back(brief(dim));
  return out;
}

[[nodiscard]] inline std::string section(const analysis& known, const char* title, const std::vector<value_id>& values,
                                         bool everything, abbreviator& brief) {
  constexpr std::size_t most_rows = 24, most_elements = 8;
  text_rows rows;
  for (const value_id id : std::span(values).first(everything ? values.size() : std::min(values.size(), most_rows))) {
    const fact& about = known[id];
    const std::string text = to_string(about);
    const std::size_t bracket = about.items.empty() ? std::min(text.find('['), text.size()) : text.find(' ');
    std::vector<std::string>& row = rows.emplace_back(std::vector<std::string>{
        std::string(known.source().main.values.name(id)), text.substr(0, bracket), text.substr(bracket)});
    if (about.ranked && about.items.empty()) row.back() = "[" + join(brief_dims(about, brief)) + "]";
    if (has_integers(about) && about.value.size() <= most_elements) {
      std::vector<std::string> elements;
      for (const element item : about.value) elements.push_back(brief(item.integer()));
      row.back() += about.dims.empty() ? " = " + join(elements) : " = [" + join(elements) + "]";
    }
    if (about.trusted) row.back() += " (on trust)";
  }
  return rows.empty() ? ""
                      : concat({title, "\n", columns(rows),
                                rows.size() < values.size()
                                    ? concat({"  and ", values.size() - rows.size(), " more; --all lists them\n"})
                                    : ""});
}

[[nodiscard]] inline std::string section(const char* title, const std::vector<guard>& conditions, abbreviator& brief) {
  text_rows rows;
  for (const guard& needed : conditions) rows.push_back({brief(needed.holds), needed.node});
  return rows.empty() ? "" : concat({title, "\n", columns(rows)});
}

/// The bound on a size that the data decides, with what is assumed of it. Unknown for any other size.
[[nodiscard]] inline expr tightest_bound(expr size) {
  if (origin_of(size) != symbol_origin::data) return {};
  const expr own = data_bound(size);
  const std::int64_t assumed = bounds(size).hi;
  return assumed >= bounds(own).hi ? own : own.known() ? min(own, assumed) : assumed;
}

/// The sizes that the data decides among the dims of the computed values, as far as they have a bound.
[[nodiscard]] inline std::vector<expr> bounded_sizes(const analysed_model& subject) {
  std::vector<expr> out;
  std::set<std::string_view> seen;
  if (subject.known().space().symbols.data_bounds.empty() && subject.known().bound_inputs().later.empty()) return out;
  for (const value_id id : subject.computed())
    for (const expr dim : subject[id].dims)
      for (const expr size : symbols_of(dim))
        if (origin_of(tightest_bound(size)) != symbol_origin::lost && seen.insert(symbol_name(size)).second)
          out.push_back(size);
  return out;
}

inline void add_conditions(json& document, const char* key, const char* nodes_key,
                           const std::vector<guard>& conditions) {
  document[key] = json::array();
  document[nodes_key] = json::array();
  for (const guard& needed : conditions) {
    document[key].push_back(to_python(needed.holds));
    document[nodes_key].push_back(needed.node);
  }
}

}  // namespace detail

GRAFT_INLINE model typed_model(const analysis& known, const inference_options& sizes) {
  model typed = annotated(known);
  std::vector<std::string> assumed = known.bound_inputs().assumptions;
  assumed.insert(assumed.end(), sizes.assumptions.begin(), sizes.assumptions.end());
  set_assumptions(typed, assumed);
  return typed;
}

GRAFT_INLINE result<infer_report> infer(const toolchain& tools, const infer_request& asked) {
  const result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  if (!subject) return subject.error();
  const analysis& known = subject->known();
  infer_report report{*subject, "", asked.all, known.warnings()};
  std::set<std::string> named;
  for (const auto& [input, dims] : asked.sizes.inputs)
    for (const dimension& dim : dims) named.insert(dim.name.value_or(""));
  for (const std::string& name : named) {
    const expr size = known.space().symbols.find_symbol(name);
    const arena::scope supposed(known.space().symbols);
    if (size.known() && std::ranges::all_of(known.guards(), [](const guard& needed) { return assume(needed.holds); }) &&
        simplified(size).is_constant())
      report.warnings.push_back(concat({"the nodes pin ", printable(name), " to ", simplified(size),
                                        "; 'graft batch' turns a model for one sample into one for any number"}));
  }
  if (!asked.why.empty()) {
    const result<value_id> value = subject->find(asked.why);
    if (!value) return value.error();
    report.why = explain(known, *value);
  }
  if (asked.output.empty()) return report;
  const model typed = typed_model(known, asked.sizes);
  if (const result<> saved = detail::destination(tools, asked, subject->model()).save(typed, report.warnings, &known);
      !saved)
    return saved.error();
  return report;
}

GRAFT_INLINE std::string to_text(const infer_report& report) {
  if (!report.why.empty()) return report.why + "\n";
  const analysis& known = report.subject.known();
  abbreviator brief;
  std::string out = detail::section(known, "inputs", report.subject.inputs(), report.all, brief);
  if (report.all) out += detail::section(known, "values", report.subject.computed(), true, brief);
  out += detail::section(known, "outputs", report.subject.outputs(), report.all, brief);
  out += detail::section("guards", known.guards(), brief);
  out += detail::section("presumes", known.presumptions(), brief);
  detail::text_rows limits;
  for (const expr size : detail::bounded_sizes(report.subject))
    limits.push_back({concat({size, " <= ", brief(detail::tightest_bound(size))})});
  if (!limits.empty()) out += "the data decides\n" + detail::columns(limits);
  out += detail::where(brief);
  if (!known.bound_inputs().assumptions.empty())
    out += concat({"assumes\n  ", printable(join(known.bound_inputs().assumptions, "; ")), "\n"});
  const coverage& tally = known.coverage();
  out += concat({tally.computed - tally.vague.size(), " of ", tally.computed, " values known exactly"});
  if (tally.trusted > 0) out += concat({"; ", tally.trusted, " rest on stored shapes"});
  return out + (tally.vague.empty() ? "\n" : "\n" + explain(known, tally.vague[0]) + "\n");
}

GRAFT_INLINE std::string to_json(const infer_report& report) {
  const analysed_model& subject = report.subject;
  json values = json::object();
  std::vector<value_id> listed = subject.inputs();
  for (const value_id id : subject.computed()) listed.push_back(id);
  values.get_ref<json::object_t&>().reserve(listed.size());
  abbreviator brief;
  for (const value_id id : listed) {
    json described = detail::describe_fact(subject[id]);
    const auto is_long = [](const json& dim) {
      return dim.is_string() && dim.get_ref<const std::string&>().size() > abbreviator::longest_whole;
    };
    if (std::any_of(described["shape"].begin(), described["shape"].end(), is_long))
      described["brief_shape"] = detail::brief_dims(subject[id], brief);
    detail::append_member(values, subject.name(id), std::move(described));
  }
  json out{{"values", nullptr}};
  detail::add_conditions(out, "guards", "guard_nodes", subject.known().guards());
  detail::add_conditions(out, "presumes", "presumption_nodes", subject.known().presumptions());
  out["assumes"] = join(subject.known().bound_inputs().assumptions, "; ");
  json& least = out["least"] = json::object();
  for (const expr size : subject.known().input_sizes())
    detail::append_member(least, symbol_name(size), declared_range(size).lo);
  json& most = out["most"] = json::object();
  for (const expr size : detail::bounded_sizes(subject))
    detail::append_member(most, symbol_name(size), detail::formula_to_json(detail::tightest_bound(size)));
  json& parts = out["parts"] = json::object();
  for (const auto& [name, formula] : brief.parts()) detail::append_member(parts, name, formula);
  out["warnings"] = report.warnings;
  out["why"] = report.why.empty() ? json() : json(report.why);
  out["values"] = std::move(values);  // last, since adding a member may copy the others
  return detail::one_line(out);
}

}  // namespace graft::driver
