#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/detail/part_syntax.hpp>
#include <graft/driver/extract.hpp>
#include <graft/infer/explain.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/rewrite/extract.hpp>
#include <graft/rewrite/stages.hpp>

namespace graft::driver {

namespace detail {

/// A value that the user has named, and the part of it, if any.
struct named_cut {
  value_id value = value_id::none;
  std::vector<output_part> parts{};
};

/// A name of the model's own may have brackets too.
[[nodiscard]] inline std::string name_in(const graph& main, const std::string& text) {
  return text.ends_with(']') && main.values.find(text) == value_id::none ? text.substr(0, text.rfind('[')) : text;
}

inline result<named_cut> find_cut(const analysed_model& subject, const std::string& text) {
  const std::string name = name_in(subject.model().main, text);
  const result<value_id> found = subject.find(name);
  if (!found || name == text) return found ? result<named_cut>(named_cut{*found}) : found.error();
  if (!subject[*found].ranked)
    return failure(error_kind::request, {"a part needs a rank, but ", explain(subject.known(), *found)});
  result<std::vector<output_part>> parts =
      parts_named(name, subject[*found].dims.size(), text.substr(name.size() + 1, text.size() - name.size() - 2));
  if (!parts) return parts.error();
  return named_cut{*found, std::move(*parts)};
}

/// The model with each branch that has one of the cuts in place of its If.
inline result<analysed_model> with_cuts_in_reach(const toolchain& tools, const extract_request& asked) {
  result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  for (const std::vector<std::string>* texts : {&asked.from, &asked.to}) {
    for (const std::string& text : *texts) {
      while (subject && !subject->find(name_in(subject->model().main, text))) {
        result<model> opened = with_branch_of(subject->known(), name_in(subject->model().main, text));
        if (!opened) return opened.error();
        subject = analyse(std::move(*opened), *tools.rules, asked.sizes);
      }
    }
  }
  return subject;
}

inline result<model> part_between(const analysed_model& subject, const extract_request& asked,
                                  const model_stage& cuts) {
  result<model> part = graft::extract(subject.known(), cuts.from, cuts.to);
  if (!part) return part;
  std::vector<std::string> assumed = subject.known().bound_inputs().assumptions;
  assumed.insert(assumed.end(), asked.sizes.assumptions.begin(), asked.sizes.assumptions.end());
  set_assumptions(*part, assumed);
  return part;
}

inline result<model> named_part(const toolchain& tools, const analysed_model& subject, const extract_request& asked) {
  model_stage cuts;
  std::vector<output_part> parts;
  json noted = json::object();
  for (const std::string& name : asked.from) {
    const result<value_id> found = subject.find(name);
    if (!found) return found.error();
    cuts.from.push_back(*found);
  }
  for (const std::string& text : asked.to) {
    const result<named_cut> found = find_cut(subject, text);
    if (!found) return found.error();
    if (noted.contains(subject.name(found->value)) ||
        (!found->parts.empty() && std::ranges::count(cuts.to, found->value) > 0))
      return failure(error_kind::request, {"expected only one part of ", quote(subject.name(found->value))});
    cuts.to.push_back(found->value);
    parts.insert(parts.end(), found->parts.begin(), found->parts.end());
    for (const output_part& one : found->parts)
      noted[one.output].push_back({one.dim, one.begin, one.end, one.drops_dim});
  }
  for (const value_id id :
       asked.keeps_outputs ? outputs_before(subject.known(), cuts.from, cuts.to) : std::vector<value_id>())
    cuts.to.push_back(id);
  result<model> out = part_between(subject, asked, cuts);
  for (const output_part& one : parts)
    if (out) out = with_output_part(std::move(*out), *tools.rules, *tools.inferers, tools.rewrites, one);
  if (out) std::erase_if(out->metadata, [](const auto& entry) { return entry.first == parts_key; });
  if (out && !parts.empty())
    out->metadata.emplace_back(parts_key, noted.dump(-1, ' ', true, json::error_handler_t::replace));
  return out;
}

inline result<std::vector<model>> parts_of_request(const toolchain& tools, const analysed_model& subject,
                                                   const extract_request& asked) {
  std::vector<model> out;
  if (!asked.stages && !asked.max_weights) {
    result<model> part = named_part(tools, subject, asked);
    if (!part) return part.error();
    out.push_back(std::move(*part));
    return out;
  }
  const result<std::vector<model_stage>> stages = choose_stages(subject.known(), {asked.stages, asked.max_weights});
  if (!stages) return stages.error();
  for (const model_stage& cuts : *stages) {
    result<model> part = part_between(subject, asked, cuts);
    if (!part) return part.error();
    out.push_back(std::move(*part));
  }
  return out;
}

}  // namespace detail

GRAFT_INLINE result<extract_report> extract(const toolchain& tools, const extract_request& asked) {
  const bool has_stages = asked.stages || asked.max_weights;
  if (has_stages == (!asked.from.empty() || !asked.to.empty()))
    return failure(error_kind::request, {"expected either values to cut from or to, or stages"});
  const result<analysed_model> subject = detail::with_cuts_in_reach(tools, asked);
  if (!subject) return subject.error();
  result<std::vector<model>> parts = detail::parts_of_request(tools, *subject, asked);
  if (!parts) return parts.error();
  extract_report report{.model = {}, .output = asked.output, .warnings = subject->known().warnings()};
  for (model& part : *parts)
    if (const result<> done = detail::retarget(tools, part, asked.opset, asked.sizes.monitor, report.warnings); !done)
      return done.error();
  for (std::size_t k = 1; has_stages && k <= parts->size(); ++k) {
    report.output = asked.output;
    if (!asked.output.empty()) report.output.replace_extension(concat({".", k, asked.output.extension().string()}));
    report.outputs.push_back(report.output);
  }
  detail::destination output(tools, asked, subject->model());
  const result<> saved =
      has_stages ? output.save_all(*parts, report.outputs, detail::destination::weights::own, report.warnings)
                 : output.save(parts->back(), report.warnings);
  if (!saved) return saved.error();
  report.model = parts->back();
  if (has_stages) report.stages = std::move(*parts);
  return report;
}

GRAFT_INLINE std::string to_text(const extract_report& report) {
  const auto text_of = [](const model& part, const std::filesystem::path& output) {
    return concat({detail::interface_text(part.main, output), detail::only_where(part), "\n"});
  };
  std::string out;
  for (std::size_t k = 0; k + 1 < report.stages.size(); ++k) out += text_of(report.stages[k], report.outputs[k]) + "\n";
  return out + text_of(report.model, report.output);
}

GRAFT_INLINE std::string to_json(const extract_report& report) {
  json out = detail::interface_json(report.model, report.output);
  out["stages"] = json::array();
  for (std::size_t k = 0; k < report.stages.size(); ++k)
    out["stages"].push_back(detail::interface_json(report.stages[k], report.outputs[k]));
  return detail::one_line(out);
}

}  // namespace graft::driver
