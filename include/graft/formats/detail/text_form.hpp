// Turns protobuf's text form into its wire format, so that the readers of that serve both.
#pragma once

#include <bit>
#include <bitset>
#include <graft/formats/detail/text_scanner.hpp>
#include <graft/serial/wire.hpp>
#include <graft/support/limits.hpp>
#include <map>
#include <sstream>

namespace graft::detail {

/// It is read from a list of messages, each `Message:` and then `type name number` for each field. A type is int, bool,
/// float, double, bytes, or a message, with `*` if the field repeats. An enum is listed as a message whose fields have
/// the type `=`.
class text_schema {
 public:
  struct field {
    std::string type;
    std::uint32_t number = 0;
    bool repeats = false;
  };
  using message = std::map<std::string, field, std::less<>>;

  explicit text_schema(std::string_view listing) {
    std::istringstream in{std::string(listing)};
    std::string owner, name;
    for (field entry; in >> entry.type;) {
      const char mark = entry.type.back();
      if (mark == ':' || mark == '*') entry.type.pop_back();
      entry.repeats = mark == '*';
      if (mark == ':')
        owner = entry.type;
      else if (in >> name >> entry.number)
        messages_[owner][name] = entry;
    }
  }

  [[nodiscard]] const field* find(std::string_view owner, std::string_view name) const {
    const message& fields = messages_.find(owner)->second;
    const auto found = fields.find(name);
    return found != fields.end() ? &found->second : nullptr;
  }
  [[nodiscard]] bool is_message(std::string_view type) const {
    const auto found = messages_.find(type);
    return found != messages_.end() && found->second.begin()->second.type != "=";
  }

 private:
  std::map<std::string, message, std::less<>> messages_;
};

class text_translator {
 public:
  text_translator(const text_schema& known, std::string_view text) : known_(known), in_(text) {}

  /// Throws an `error`.
  [[nodiscard]] std::string translate(std::string_view type) && {
    for (seen_fields seen; !in_.at_end();) field_of(type, seen);
    return std::move(out_).finish();
  }

 private:
  using field = text_schema::field;
  using seen_fields = std::bitset<64>;  // by number

  void field_of(std::string_view owner, seen_fields& seen) {
    const field* found = known_.find(owner, in_.word());
    if (found == nullptr) in_.expected(concat({"a field of ", owner}));
    if (seen[found->number] && !found->repeats) in_.fail({"the field is given twice in one ", owner});
    seen.set(found->number);
    if (!in_.accept(':') && !known_.is_message(found->type)) in_.expected("':'");
    if (!found->repeats || !in_.accept('[')) {
      value(*found);
    } else if (!in_.accept(']')) {
      do value(*found);
      while (in_.accept(','));
      if (!in_.accept(']')) in_.expected("',' or ']'");
    }
    if (!in_.accept(',')) in_.accept(';');
  }

  void value(const field& spec) {
    if (spec.type == "bytes") return out_.text(spec.number, in_.string());
    if (spec.type == "int") return out_.integer(spec.number, integer(in_.word(), "an integer"));
    if (spec.type == "bool") return out_.integer(spec.number, truth() ? 1 : 0);
    if (spec.type == "float") return out_.real(spec.number, real<float>());
    if (spec.type == "double") return out_.wide_real(spec.number, real<double>());
    if (known_.is_message(spec.type)) return message(spec);
    const std::string_view word = in_.word();
    const field* named = known_.find(spec.type, word);
    out_.integer(spec.number, named != nullptr ? named->number : integer(word, concat({"a value of ", spec.type})));
  }

  void message(const field& spec) {
    const char end = in_.accept('<') ? '>' : '}';
    if (end == '}' && !in_.accept('{')) in_.expected("'{'");
    if (++depth_ > limits::text_nesting) in_.fail({"nested more than ", limits::text_nesting, " deep"});
    out_.message(spec.number, [&] {
      for (seen_fields seen; !in_.accept(end);) field_of(spec.type, seen);
    });
    --depth_;
  }

  /// An unsigned one past the largest int64 has the same bits on the wire.
  [[nodiscard]] std::int64_t integer(std::string_view word, std::string_view wanted) const {
    const bool negative = word.starts_with('-');
    word.remove_prefix(negative ? 1 : 0);
    const int base = word.starts_with("0x") || word.starts_with("0X") ? 16 : word.starts_with('0') ? 8 : 10;
    word.remove_prefix(base == 16 ? 2 : 0);
    std::uint64_t size = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), size, base);
    if (fault != std::errc() || end != word.data() + word.size() || (negative && size > 1ULL << 63U))
      in_.expected(wanted);
    return std::bit_cast<std::int64_t>(negative ? 0 - size : size);
  }

  [[nodiscard]] bool truth() {
    const std::string word = lower_case(std::string(in_.word()));
    if (word == "true" || word == "t" || word == "1") return true;
    if (word != "false" && word != "f" && word != "0") in_.expected("true or false");
    return false;
  }

  template <std::floating_point Real> [[nodiscard]] Real real() {
    const std::string_view word = in_.word();
    Real number = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), number);
    const std::string_view suffix(end, word.data() + word.size());
    if (fault != std::errc() || (!suffix.empty() && suffix != "f" && suffix != "F"))
      in_.expected("a number in the range of its type");
    return number;
  }

  const text_schema& known_;
  text_scanner in_;
  wire_writer out_;
  std::size_t depth_ = 0;
};

}  // namespace graft::detail
