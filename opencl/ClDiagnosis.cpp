//===- ClDiagnosis.cpp - Why OpenCL lists no platform ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loaders skip whatever is broken without a word, so this retraces their steps.
//
//===----------------------------------------------------------------------===//

#include "OpenCl.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

#include <dlfcn.h>

namespace optsched {

constexpr const char *UsualVendors = "/etc/OpenCL/vendors";

static std::vector<std::string> icdFilesIn(const std::string &Folder) {
  std::vector<std::string> Files = listFolder(Folder);
  std::erase_if(
      Files, [](const std::string &File) { return !File.ends_with(".icd"); });
  return Files;
}

/// A loader skips a library in which it cannot find this entry point.
static bool isDriver(void *Library) {
  constexpr const char *Entry = "clIcdGetPlatformIDsKHR";
  const auto Find = reinterpret_cast<void *(*)(const char *)>(
      dlsym(Library, "clGetExtensionFunctionAddress"));
  return dlsym(Library, Entry) || (Find && Find(Entry));
}

static void checkLibrary(const std::string &Library, const std::string &NamedBy,
                         Findings &Found) {
  if (void *Loaded =
          Library.empty() ? nullptr : dlopen(Library.c_str(), RTLD_LAZY)) {
    if (isDriver(Loaded))
      Found.push_back({Finding::Fine, "opencl-icd",
                       concat(NamedBy, " loads ", Library), ""});
    else
      Found.push_back(
          {Finding::Problem, "opencl-icd-not-a-driver",
           concat(NamedBy, " names ", Library, ", which is no OpenCL driver"),
           "name the vendor's OpenCL library there, or remove the entry"});
    return;
  }
  const std::string Error = Library.empty() ? ": it is empty" : dlerror();
  // The message starts with the name of whichever file could not be loaded.
  if (Error.starts_with(Library + ":"))
    Found.push_back(
        {Finding::Problem, "opencl-icd-library-missing",
         concat(NamedBy, " names a library that does not load: ", Error),
         "reinstall that driver, put the library's full path there, or remove "
         "the entry"});
  else
    Found.push_back(
        {Finding::Problem, "opencl-icd-dependency-missing",
         concat(Library, ", named by ", NamedBy, ", needs ", Error),
         "install that library, or add its folder to LD_LIBRARY_PATH"});
}

static void checkIcdFile(const std::string &File, Findings &Found) {
  const Result<std::string> Text = readFile(File, 4096);
  if (!Text) {
    Found.push_back({Finding::Problem, "opencl-icd-unreadable", Text.message(),
                     "make it a readable file that names one library"});
    return;
  }
  const std::string Line = Text->substr(0, Text->find('\n'));
  const char *Stray = Line.find('\0') != std::string::npos ? "UTF-16 text"
                      : Line.find('\r') != std::string::npos
                          ? "a carriage return"
                      : Line.starts_with("\ufeff") ? "a byte order mark"
                      : trim(Line) != Line         ? "a space"
                                                   : nullptr;
  if (Stray)
    Found.push_back(
        {Finding::Problem, "opencl-icd-malformed",
         concat(File, " holds ", Stray,
                ", which the loader takes for part of the library's name"),
         "save it as plain text with only that name and a Unix line ending"});
  else
    checkLibrary(Line, File, Found);
}

/// Returns the variable's value if the loader reads it. A loader that does
/// holds the variable's name.
static std::string checkVariable(const char *Name, const std::string &Loader,
                                 Findings &Found) {
  std::string Value = environmentVariable(Name);
  if (Value.empty())
    return "";
  if (Loader.find(Name) == std::string::npos) {
    Found.push_back(
        {Finding::Problem, "opencl-variable-ignored",
         concat(Name, " is set, but ", cl().Path, " does not read it"),
         "set OCL_ICD_VENDORS to a folder of .icd files, which all loaders "
         "read"});
    return "";
  }
  Found.push_back({Finding::Fine, "opencl-variable",
                   concat(Name, " is ", Value, ", and the loader reads it"),
                   ""});
  return Value;
}

static void checkOtherPrefixes(const std::string &InUse, Findings &Found) {
  const std::string Home = environmentVariable("HOME");
  for (const std::string &Prefix : std::vector<std::string>{
           environmentVariable("CONDA_PREFIX"),
           environmentVariable("GUIX_ENVIRONMENT"), Home + "/.guix-profile",
           "/run/current-system/profile", Home + "/.nix-profile",
           "/run/opengl-driver", "/usr/local", "/opt/rocm"}) {
    const std::string Folder = Prefix + UsualVendors;
    if (!Prefix.empty() && Folder != InUse && !icdFilesIn(Folder).empty())
      Found.push_back(
          {Finding::Note, "opencl-vendors-elsewhere",
           concat(Folder, " holds .icd files that the loader does not look at"),
           "export OCL_ICD_VENDORS=" + Folder});
  }
}

Findings diagnoseClInstallation() {
  if (!loadOpenCl())
    return {{Finding::Note, "opencl-no-loader", loadOpenCl().message(),
             "install an ICD loader, such as Debian's ocl-icd-libopencl1"}};
  Findings Found{
      {Finding::Fine, "opencl-loader", "OpenCL loader " + cl().Path, ""}};
  const Result<std::string> File = readFile(cl().Path, 64 << 20);
  const std::string Loader = File ? *File : "";
  std::string Vendors = UsualVendors;
  for (const char *Name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"})
    if (const std::string Value = checkVariable(Name, Loader, Found);
        !Value.empty())
      Vendors = Value;
  for (const std::string &Library :
       split(checkVariable("OCL_ICD_FILENAMES", Loader, Found), ':'))
    checkLibrary(Library, "OCL_ICD_FILENAMES", Found);

  // ocl-icd also takes one .icd file, or one library, in place of a folder.
  if (Vendors.ends_with(".icd"))
    checkIcdFile(pathExists(Vendors) ? Vendors
                                     : concat(UsualVendors, "/", Vendors),
                 Found);
  else if (!isFolder(Vendors) && Vendors.find(".so") != std::string::npos)
    checkLibrary(Vendors, "OCL_ICD_VENDORS", Found);
  else if (icdFilesIn(Vendors).empty())
    Found.push_back(
        {Finding::Note, "opencl-no-vendors",
         Vendors +
             (isFolder(Vendors) ? " holds no .icd file" : " does not exist"),
         "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU"});
  for (const std::string &Icd : icdFilesIn(Vendors))
    checkIcdFile(Icd, Found);
  checkOtherPrefixes(Vendors, Found);
  return Found;
}

} // namespace optsched
