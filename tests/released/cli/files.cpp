#include <graft/formats/model_file.hpp>
#include "commands.hpp"

namespace cli {
result<graft::model> load(const request& asked, bool unpack) {
  return graft::load_model(asked.model, unpack ? graft::om_contents::unpacked : graft::om_contents::as_stored);
}

result<> save(const graft::model& source, const request& asked, const graft::analysis* shapes) {
  return graft::save_model(source, asked.output, {.shapes = shapes});
}

report convert(const request& asked) {
  const bool sized = !asked.sizes.inputs.empty() || !asked.sizes.sizes.empty() || !asked.sizes.assumptions.empty();
  if (graft::extension_of(asked.output) == ".dot") {
    const result<subject> drawn = analyse(asked);
    if (result<> saved = drawn ? save(drawn->source, asked, &drawn->known) : drawn.error(); !saved)
      return saved.error();
  } else {
    if (sized) warn({"convert copies the model as it is; 'graft infer -o' writes sizes into it"});
    const result<graft::model>& source = kept(load(asked, asked.embed_weights));
    if (result<> saved = source ? save(*source, asked) : source.error(); !saved) return saved.error();
  }
  return asked.as_json ? to_text({{"output", asked.output}}) : "wrote " + asked.output + "\n";
}
}  // namespace cli
