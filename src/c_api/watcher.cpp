#include "c_api/watcher.hpp"

#include "c_api/arguments.hpp"
#include "c_api/types.hpp"
#include "pinnace/error.hpp"

namespace pinnace::c_api {

void set_watcher(const pn_watcher& given, CompileOptions& options) {
  const pn_watcher watcher = read_options(&given);
  not_null(watcher.see, "options->watcher->see");
  for (const char* name :
       array_at(watcher.tensors, watcher.tensor_count, "options->watcher->tensors")) {
    options.watched_tensors.emplace_back(not_null(name, "the name of a tensor to watch"));
  }
  options.watcher = [watcher](const WatchedTensor& tensor, const TensorView& elements) {
    pn_tensor_info info{.struct_size = sizeof info, .name = tensor.name.c_str()};
    describe_type(tensor.type, tensor.type.shape, info);
    const pn_watched_tensor watched{sizeof watched, &info, elements.data, tensor.node_name.c_str(),
                                    tensor.graph};
    const pn_status status = watcher.see(&watched, watcher.context);
    if (status != PN_OK) throw Error(to_error_code(status), pn_status_name(status));
  };
}

}  // namespace pinnace::c_api
