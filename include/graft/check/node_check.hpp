// One node against its operator's contract.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/check/findings.hpp>
#include <graft/infer/fact.hpp>
#include <graft/ir/graph.hpp>

namespace graft::detail {

class node_check {
 public:
  /// `facts` are those of the node's graph, or none.
  node_check(const node& op, const schema& decl, std::span<const clause> all, std::int64_t opset,
             std::span<const fact> facts)
      : op_(op), decl_(decl), all_(all), opset_(opset), facts_(facts) {}

  [[nodiscard]] findings run() && {
    for (const attribute& given : op_.attributes)
      if (!given.name.starts_with("__")) check_attribute(given);  // ONNX leaves those to the tools
    check_ports(clause::subject::input, decl_.inputs, op_.inputs);
    check_ports(clause::subject::output, decl_.outputs, op_.outputs);
    std::vector<std::string_view> groups;
    for (const clause& one : all_) {
      if (!holds(one)) continue;
      std::string_view missing;
      if (one.about == clause::subject::attribute && one.is_needed &&
          any_word(one.names, [&](std::string_view name) { return op_.attributes.find(missing = name) == nullptr; }))
        fail({"expected the attribute ", quote(missing), ", found none"});
      if (one.about == clause::subject::types && std::ranges::find(groups, one.names) == groups.end())
        check_types(groups.emplace_back(one.names));
    }
    return std::move(found_);
  }

 private:
  void fail(text_parts what, fault_topic topic = fault_topic::other) {
    found_.faults.emplace_back(failure(what), topic);
  }
  void fail_operand(text_parts what) { fail(what, fault_topic::operands); }

  /// A clause that waits for its types says nothing before the first has come.
  [[nodiscard]] bool holds(const clause& one) const {
    const auto has_come = [&](const dtype_info& row) {
      return one.types.contains(row.type) && arrival_of(row.type).opset <= opset_;
    };
    return one.opsets.contains(opset_) && (!one.waits_for_types || std::ranges::any_of(dtypes, has_come));
  }

  /// The clauses about a name that hold at this opset. Nothing if none speaks of it at any.
  [[nodiscard]] std::optional<std::vector<clause>> in_force(clause::subject about, std::string_view name) const {
    std::optional<std::vector<clause>> out;
    for (const clause& one : all_) {
      if (one.about != about || !(about == clause::subject::types ? one.names == name : one.speaks_of(name))) continue;
      if (!out) out.emplace();
      if (holds(one)) out->push_back(one);
    }
    return out;
  }

  void check_attribute(const attribute& given) {
    const std::optional<std::vector<clause>> stated = in_force(clause::subject::attribute, given.name);
    if (!stated && decl_.attributes.find(given.name) == decl_.attributes.size())
      return in_force(clause::subject::attribute, clause::any_name) ? void()
                                                                    : fail({"it has no attribute ", quote(given.name)});
    if (stated && stated->empty()) return fail({"it has no attribute ", quote(given.name), " at opset ", opset_});
    const attribute_kind kind = stated ? stated->front().kind : attribute_kind::none;
    if (kind != attribute_kind::none && kind != given.value.kind() && given.value.get<attribute_reference>() == nullptr)
      return fail({"expected attribute ", quote(given.name), " to be ", kind, ", found ", given.value.kind()});

    const auto* word = given.value.get<std::string>();
    const std::optional<std::vector<clause>> choices = in_force(clause::subject::words, given.name);
    if (word == nullptr || !choices || choices->empty() || (word->empty() && choices->front().admits_empty)) return;
    std::vector<std::string_view> allowed;
    for (const clause& one : *choices)
      if (any_word(one.words, [&](std::string_view choice) { return allowed.emplace_back(choice) == *word; })) return;
    const std::string fault =
        concat({"expected attribute ", quote(given.name), " to be one of ", join(allowed), "; found ", quote(*word)});
    if (choices->front().is_advice)
      found_.warnings.push_back(fault);
    else
      fail({fault});
  }

  template <std::size_t Capacity>
  void check_ports(clause::subject side, const constant_list<port, Capacity>& ports, const value_list& values) {
    const char* noun = side == clause::subject::input ? "input " : "output ";
    // A port that is left out counts too.
    if (!values.empty() && !has_port(ports, values.size() - 1) && values.back() == value_id::none)
      fail_operand({"it has no ", noun, values.size() - 1});
    for (std::size_t k = 0; k < ports.size(); ++k) {
      const std::optional<std::vector<clause>> stated = in_force(side, ports[k].name);
      const bool is_there = k < values.size() && values[k] != value_id::none;
      if (!stated && !is_there && !ports[k].optional && side == clause::subject::output)
        fail_operand({"expected output ", k, " (", ports[k].name, "), found none"});
      if (stated && k < values.size() && stated->empty())
        fail_operand({"it has no ", noun, k, " (", ports[k].name, ") at opset ", opset_});
      if (stated && !is_there && std::ranges::any_of(*stated, [](const clause& one) { return one.is_needed; }))
        fail_operand({"expected ", noun, k, " (", ports[k].name, "), found none"});
    }
  }

  using typed_port = std::pair<std::string_view, const fact*>;

  template <std::size_t Capacity>
  void gather(std::string_view names, const constant_list<port, Capacity>& ports, const value_list& values,
              std::vector<typed_port>& found) const {
    for (std::size_t k = 0; k < values.size() && has_port(ports, k); ++k) {
      const std::string_view own = ports[std::min(k, ports.size() - 1)].name;
      if (to_index(values[k]) < facts_.size() && any_word(names, [&](std::string_view name) { return name == own; }))
        found.emplace_back(own, &facts_[to_index(values[k])]);
    }
  }

  void check_types(std::string_view names) {
    const std::vector<clause> stated = *in_force(clause::subject::types, names);
    type_set allowed;
    for (const clause& one : stated) allowed = allowed | one.types_at(opset_);
    std::vector<typed_port> found;
    gather(names, decl_.inputs, op_.inputs, found);
    gather(names, decl_.outputs, op_.outputs, found);
    const typed_port* first = nullptr;
    for (const typed_port& one : found) {
      const auto& [name, known] = one;
      const bool is_container =
          known->kind == value_kind::sequence || known->kind == value_kind::optional || known->kind == value_kind::map;
      if (is_container && !stated[0].admits_containers)
        return fail_operand({"expected a tensor as ", name, ", found ", *known});
      if (known->kind != value_kind::tensor || known->type == dtype::undefined) continue;
      if (!allowed.contains(known->type)) return fail_operand({name, " cannot be ", known->type, " at opset ", opset_});
      if (first == nullptr) first = &one;
      if (stated[0].is_shared && known->type != first->second->type)
        return fail_operand({"expected one type for ", first->first, " and ", name, ", found ", first->second->type,
                             " and ", known->type});
    }
  }

  const node& op_;
  const schema& decl_;
  std::span<const clause> all_;
  std::int64_t opset_;
  std::span<const fact> facts_;
  findings found_;
};

}  // namespace graft::detail
