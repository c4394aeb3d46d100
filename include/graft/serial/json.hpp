// Reading JSON with errors that give the path, and the JSON forms of text, bytes and floats.
#pragma once

#include <charconv>
#include <cmath>
#include <graft/serial/wire.hpp>
#include <nlohmann/json.hpp>

namespace graft {

using json = nlohmann::ordered_json;

namespace detail {
/// A place in a document. It borrows the document and its parent.
class json_cursor {
 public:
  explicit json_cursor(const json& value) : value_(&value) {}

  [[nodiscard]] const json& value() const { return *value_; }
  [[nodiscard]] bool has(const char* key) const { return object().contains(key); }
  [[nodiscard]] json_cursor operator[](const char* key) const {
    if (!has(key)) fail({"expected the member ", quote(key)});
    return {value_->at(key), this, key, 0};
  }
  [[nodiscard]] std::size_t size() const { return expect(value_->is_array(), "an array").size(); }
  [[nodiscard]] json_cursor item(std::size_t index) const { return {value_->at(index), this, nullptr, index}; }

  [[nodiscard]] const json& object() const { return expect(value_->is_object(), "an object"); }
  [[nodiscard]] bool boolean() const { return expect(value_->is_boolean(), "true or false").get<bool>(); }
  [[nodiscard]] const std::string& string() const {
    return expect(value_->is_string(), "a string").get_ref<const std::string&>();
  }
  [[nodiscard]] std::int64_t integer() const {
    // Some editors write every number with a point.
    if (const auto* real = value_->get_ptr<const double*>();
        real != nullptr && std::abs(*real) < 0x1p53 && *real == std::floor(*real))
      return static_cast<std::int64_t>(*real);
    return expect(value_->is_number_integer() &&
                      (!value_->is_number_unsigned() || value_->get<std::uint64_t>() <= std::uint64_t{int64_max}),
                  "an integer of 64 bits")
        .get<std::int64_t>();
  }

  [[noreturn, gnu::cold]] void fail(text_parts what) const {
    throw failure(error_kind::file, {"at ", parent_ != nullptr ? path() : "the top", ": ", concat(what)});
  }

 private:
  json_cursor(const json& value, const json_cursor* parent, const char* key, std::size_t index)
      : value_(&value), parent_(parent), key_(key), index_(index) {}

  [[nodiscard]] std::string path() const {
    return parent_ == nullptr ? "" : concat({parent_->path(), "/", key_ != nullptr ? key_ : std::to_string(index_)});
  }
  const json& expect(bool holds, const char* what) const {
    if (!holds) fail({"expected ", what, ", found ", value_->is_number() ? value_->dump() : value_->type_name()});
    return *value_;
  }

  const json* value_;
  const json_cursor* parent_ = nullptr;
  const char* key_ = nullptr;
  std::size_t index_ = 0;
};

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

[[nodiscard]] inline json bytes_to_json(std::string_view bytes) {
  std::string out;
  for (std::size_t k = 0; k < bytes.size(); k += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - k);
    std::uint32_t group = 0;
    for (std::size_t b = 0; b < 3; ++b)
      group = group << 8U | (b < count ? static_cast<unsigned char>(bytes[k + b]) : 0U);
    for (std::size_t d = 0; d < 4; ++d) out += d <= count ? base64_digits[group >> (18 - 6 * d) & 63U] : '=';
  }
  return out;
}

[[nodiscard]] inline std::string bytes_from_json(const json_cursor& in) {
  const std::string_view digits = std::string_view(in.string()).substr(0, in.string().find_last_not_of('=') + 1);
  if (digits.size() % 4 == 1) in.fail({"expected base64, found a digit too many or too few"});
  std::string out;
  std::uint32_t pending = 0, bits = 0;
  for (const char digit : digits) {
    const std::size_t value = base64_digits.find(digit);
    if (value == std::string_view::npos) in.fail({"expected base64"});
    pending = pending << 6U | static_cast<std::uint32_t>(value);
    if ((bits += 6) >= 8) out += static_cast<char>(pending >> (bits -= 8));
  }
  return out;
}

[[nodiscard]] inline bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; })) return true;
  try {
    return !json(text).dump().empty();
  } catch (const json::type_error&) {
    return false;
  }
}

[[nodiscard]] inline json text_to_json(const std::string& text) {
  return is_utf8(text) ? json(text) : json{{"base64", bytes_to_json(text)}};
}
[[nodiscard]] inline std::string text_from_json(const json_cursor& in) {
  return in.value().is_object() ? bytes_from_json(in["base64"]) : in.string();
}

inline constexpr std::uint32_t plain_nan = 0x7fc00000;

/// The shortest number that reads back; `"inf"`, `"-inf"` and `"nan"`; or the bits of any other NaN.
[[nodiscard]] inline json real_to_json(float value) {
  if (std::isnan(value))
    return std::bit_cast<std::uint32_t>(value) == plain_nan ? json("nan")
                                                            : json{{"bits", std::bit_cast<std::uint32_t>(value)}};
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  std::array<char, 32> digits{};
  const double shortest =
      json::parse(digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::scientific).ptr)
          .get<double>();
  const bool reads_back = std::abs(shortest) <= static_cast<double>(std::numeric_limits<float>::max()) &&
                          static_cast<float>(shortest) == value;
  return reads_back ? shortest : static_cast<double>(value);
}

[[nodiscard]] inline float real_from_json(const json_cursor& in) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (in.value().is_object()) return std::bit_cast<float>(static_cast<std::uint32_t>(in["bits"].integer()));
  if (in.value() == "nan") return std::bit_cast<float>(plain_nan);
  if (in.value() == "inf" || in.value() == "-inf") return in.value() == "inf" ? infinity : -infinity;
  // Up to half a step above the largest float still rounds to it.
  if (!in.value().is_number() || std::abs(in.value().get<double>()) >= 0x1.ffffffp127)
    in.fail({"expected a float32, found ", in.value().is_number() ? in.value().dump() : in.value().type_name()});
  constexpr auto largest = static_cast<double>(std::numeric_limits<float>::max());
  return static_cast<float>(std::clamp(in.value().get<double>(), -largest, largest));
}
}  // namespace detail

}  // namespace graft
