#pragma once

#include <concepts>
#include <graft/support/config.hpp>
#include <type_traits>
#include <utility>

namespace graft {

template <class Signature> class function_ref;

/// A borrowed callable. It lets shared mathematics take a lambda without becoming a template.
template <class Result, class... Argument> class function_ref<Result(Argument...)> {
 public:
  template <class Callable>
    requires(!std::same_as<Callable, function_ref> && std::is_invocable_r_v<Result, const Callable&, Argument...>)
  function_ref(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Argument... arguments) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Argument>(arguments)...);
        }) {}

  Result operator()(Argument... arguments) const { return call_(callable_, std::forward<Argument>(arguments)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Argument...);
};

}  // namespace graft
