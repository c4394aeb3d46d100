// The values of options, in the forms in which people type them. A fault is thrown for CLI11 to report.
#pragma once

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <graft/driver/units.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/stream/stream.hpp>
#include <numeric>

namespace graft::driver::detail {

[[nodiscard]] inline std::optional<std::int64_t> number(std::string_view text) {
  std::int64_t value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

[[nodiscard]] inline std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }

/// An empty text has no words.
[[nodiscard]] inline std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> words;
  if (!text.empty()) boost::split(words, text, boost::is_any_of(separators));
  for (std::string& word : words) boost::trim(word);
  return words;
}

/// CLI11 puts the option's name in front.
[[noreturn]] inline void misuse(const char* expected, const std::string& found) {
  throw CLI::ValidationError(concat({"expected ", expected, ", found ", quote(found)}));
}

/// The pairs of `a=1,2,b=3`. A comma ends one only if it has its `sign` already, and the next piece has one too.
[[nodiscard]] inline std::vector<std::pair<std::string, std::string>> assignments(const std::string& text, char sign,
                                                                                  const char* form) {
  std::vector<std::pair<std::string, std::string>> out;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t comma = text.find(',', text.find(sign, begin)), next_sign = text.find(sign, comma);
    const std::size_t end = next_sign != std::string::npos ? text.rfind(',', next_sign) : text.size();
    const std::string_view one = std::string_view(text).substr(begin, end - begin);
    const std::size_t at = one.rfind(sign);
    if (at == std::string_view::npos) misuse(form, text);
    out.emplace_back(trimmed(one.substr(0, at)), trimmed(one.substr(at + 1)));
    begin = end + 1;
  }
  return out;
}

/// The words of `1,3`, `1x3`, `[1, 3]` or `(1,)`.
[[nodiscard]] inline std::vector<std::string> dim_words(std::string list) {
  if ((list.starts_with('[') && list.ends_with(']')) || (list.starts_with('(') && list.ends_with(')'))) {
    list = trimmed(std::string_view(list).substr(1, list.size() - 2));
    if (list.ends_with(',')) list.pop_back();
  }
  if (list.find(',') != std::string::npos) return split(list, ",");
  // One number is not enough to take an x for a separator: `max3` is a name.
  std::vector<std::string> factors = split(list, "xX");
  const auto is_size = [](const std::string& word) { return number(word) || word == "?"; };
  return std::ranges::count_if(factors, is_size) >= 2 ? factors : split(list, ",");
}

inline void add_inputs(inference_options& sizes, const std::string& text) {
  constexpr const char* form = "NAME=D,D,... where each D is a size or a name";
  for (const auto& [name, list] : assignments(text, text.find('=') != std::string::npos ? '=' : ':', form)) {
    std::vector<dimension> dims;
    for (const std::string& word : dim_words(list)) {
      const bool is_name = !word.empty() && (std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_');
      if (!is_name && word != "?" && !(number(word) >= -1)) misuse(form, text);
      dims.push_back(number(word) ? dimension(*number(word)) : dimension(word));
    }
    if (!sizes.inputs.emplace(name, dims).second) misuse("each input once", text);
  }
}

inline void add_bindings(inference_options& sizes, const std::string& text) {
  constexpr const char* form = "SYMBOL=N with a size N";
  for (const auto& [name, digits] : assignments(text, '=', form)) {
    const std::optional<std::int64_t> size = number(digits);
    if (!(size >= 0)) misuse(form, text);
    if (sizes.sizes.emplace(name, *size).first->second != *size) misuse("one size for each symbol", text);
  }
}

[[nodiscard]] inline std::int64_t bytes_of(const std::string& text) {
  const std::optional<std::int64_t> bytes = parse_bytes(text);
  if (!bytes) misuse("a number of bytes, such as 4096, 512KiB or 8GB", text);
  return *bytes;
}

[[nodiscard]] inline std::int64_t length_of(const std::string& text) {
  const std::optional<std::int64_t> length = number(trimmed(text));
  if (!(length >= 1)) misuse("a positive whole number", text);
  return *length;
}

inline void add_gears(std::vector<std::pair<std::string, std::vector<std::int64_t>>>& gears, const std::string& text) {
  for (const auto& [name, list] : assignments(text, '=', "SYMBOL=N or SYMBOL=N,N,...")) {
    std::vector<std::int64_t>& sizes = gears.emplace_back(name, std::vector<std::int64_t>()).second;
    for (const std::string& word : split(list, ",")) sizes.push_back(length_of(word));
  }
}

inline void add_batch_dims(std::map<std::string, std::int64_t, std::less<>>& along, const std::string& text) {
  constexpr const char* form = "INPUT=DIM with the number of a dim";
  for (const auto& [name, digits] : assignments(text, '=', form))
    if (!number(digits) || !along.emplace(name, *number(digits)).second) misuse(form, text);
}

[[nodiscard]] inline std::int64_t chunk_of(const std::string& text) {
  return trimmed(text) == "any" ? any_chunk : length_of(text);
}

[[nodiscard]] inline std::array<std::int64_t, 2> grid_of(const std::string& text) {
  const std::vector<std::string> counts = split(text, "xX,");
  if (counts.size() != 2 || !(number(counts[0]) >= 1) || !(number(counts[1]) >= 1))
    misuse("rows and columns, such as 4x4", text);
  return {*number(counts[0]), *number(counts[1])};
}

/// CLI11 checks that the word is one of the choices.
[[nodiscard]] inline weight_folding folding_of(const std::string& word) {
  return word == "auto"    ? weight_folding::unless_magnified
         : word == "never" ? weight_folding::never
                           : weight_folding::always;
}
[[nodiscard]] inline dialect dialect_of(const std::string& word) { return word == "ge" ? dialect::ge : dialect::onnx; }

/// How many letters have to be added, dropped or changed.
[[nodiscard]] inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 0; k < b.size(); ++k) {
      const std::size_t best = std::min({row[k] + 1, row[k + 1] + 1, diagonal + (letter != b[k] ? 1 : 0)});
      diagonal = std::exchange(row[k + 1], best);
    }
  }
  return row.back();
}

/// What to say of a first word that is none of the `verbs`.
[[nodiscard]] inline std::string mistyped_verb(const std::string& word, const std::vector<std::string>& verbs) {
  constexpr std::size_t most_typos = 2;
  const std::string typed = lower_case(word);
  const auto distance = [&](const std::string& verb) {
    return !typed.empty() && (verb.starts_with(typed) || typed.starts_with(verb)) ? 0 : edit_distance(typed, verb);
  };
  const std::string& nearest =
      *std::ranges::min_element(verbs, [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
  if (word.find('.') != std::string::npos) return concat({"expected a verb before ", quote(word), ": ", join(verbs)});
  if (distance(nearest) <= most_typos)
    return concat({"there is no verb ", quote(word), "; did you mean '", nearest, "'?"});
  return concat({"there is no verb ", quote(word), "; there are ", join(verbs)});
}

}  // namespace graft::driver::detail
