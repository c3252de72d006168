//===- ClApi.cpp - OpenCL, loaded at run time -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ClApi.h"
#include "optsched/Support/Text.h"

#include <dlfcn.h>

namespace optsched {

static Result<ClApi> load() {
  const std::string Named = environmentVariable("OPTSCHED_OPENCL_LOADER");
  void *Library =
      dlopen(Named.empty() ? "libOpenCL.so.1" : Named.c_str(), RTLD_NOW);
  if (!Library)
    return fail("no OpenCL loader: ", dlerror());
  ClApi Api;
  Dl_info Place{};
  Api.Path =
      dladdr(dlsym(Library, "clGetPlatformIDs"), &Place) ? Place.dli_fname : "";
  const char *Missing = nullptr;
  const auto Bind = [&]<typename T>(T &Function, const char *Name) {
    // A library that is preloaded, as Oclgrind's is, goes before the loader.
    void *Address = dlsym(RTLD_DEFAULT, Name);
    Function = reinterpret_cast<T>(Address ? Address : dlsym(Library, Name));
    Missing = Function ? Missing : Name;
  };
#define OPTSCHED_CL_BIND(Name) Bind(Api.Name, "cl" #Name);
  OPTSCHED_CL_FUNCTIONS(OPTSCHED_CL_BIND)
  if (Missing)
    return fail("no OpenCL loader: the library lacks ", Missing);
  return Api;
}

const Result<ClApi> &loadOpenCl() {
  static const Result<ClApi> Api = load();
  return Api;
}

Failure clFailure(const char *Call, cl_int Code) {
  const bool OutOfMemory = Code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                           Code == CL_OUT_OF_RESOURCES ||
                           Code == CL_OUT_OF_HOST_MEMORY;
  return fail(Call, " gave error ", Code,
              OutOfMemory ? " (out of memory or resources)" : "");
}

} // namespace optsched
