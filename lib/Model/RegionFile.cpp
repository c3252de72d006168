//===- RegionFile.cpp - Regions on disk -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/RegionFile.h"

#include <nlohmann/json.hpp>

namespace optsched {

using Json = nlohmann::ordered_json;

constexpr const char *FormatName = "optsched-region";

static Json nodeToJson(const Region &R, NodeId N) {
  const Node &Info = R.Nodes[N];
  Json Record{{"instructions", Info.Instructions},
              {"slots", Info.Slots},
              {"latency", Info.Latency},
              {"copy", Info.IsCopy},
              {"finishes_in_order", (Info.IssueRules & FinishesInOrder) != 0},
              {"accumulator", Info.Accumulator},
              {"micro_ops", Json::array()},
              {"preds", Json::array()},
              {"defs", R.Defs[N]},
              {"uses", R.Uses[N]}};
  if (Info.IssueRules & BeginsCycle)
    Record["begins_cycle"] = true;
  if (Info.IssueRules >= WritesEarly)
    Record["writes_early"] = Info.IssueRules / WritesEarly;
  if (Info.Replaces != NoValue)
    Record["replaces"] = Info.Replaces;
  if (Info.Fixes != NoValue)
    Record["fixes"] = Info.Fixes;
  for (const MicroOp &Op : R.MicroOps[N])
    Record["micro_ops"].push_back({Op.Ports, Op.Cycles, Op.Delay});
  for (const Edge &E : R.Preds[N])
    Record["preds"].push_back({E.Other, E.Latency, E.Waits});
  return Record;
}

/// Visits each field of a core with its name in a file.
static void forEachField(auto &Core, auto Visit) {
  Visit("issue_width", Core.IssueWidth);
  Visit("reorder_window", Core.ReorderWindow);
  Visit("scheduler_size", Core.SchedulerSize);
  Visit("load_ports", Core.LoadPorts);
  Visit("store_ports", Core.StorePorts);
  Visit("load_latency", Core.LoadLatency);
  Visit("forward_latency", Core.ForwardLatency);
  Visit("folded_reloads", Core.FoldedReloads);
}

std::string formatRegionFile(const RegionFile &File) {
  const Region &R = File.Graph;
  Json Root{{"format", FormatName},
            {"version", RegionFileVersion},
            {"name", File.Name},
            {"target", File.Target},
            {"core", traitsOf(File.Around.Core).Name},
            {"loop_depth", File.Around.LoopDepth},
            {"hot", File.Around.IsHot},
            {"seeks_time", File.Around.SeeksTime},
            {"banks", Json::array()},
            {"values", Json::array()},
            {"nodes", Json::array()}};
  forEachField(R.Core,
               [&](const char *Name, auto Field) { Root[Name] = Field; });
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Root["banks"].push_back({{"name", R.Banks[B].Name},
                             {"limit", R.Banks[B].Limit},
                             {"free_limit", R.Banks[B].FreeLimit},
                             {"live_through", R.Banks[B].LiveThrough},
                             {"budget", File.Around.Budget[B]}});
  for (const LiveValue &V : R.Values)
    Root["values"].push_back({{"bank", V.Bank},
                              {"weight", V.Weight},
                              {"live_out", V.LiveOut},
                              {"remat", V.Rematerializable}});
  for (NodeId N = 0; N < R.size(); ++N)
    Root["nodes"].push_back(nodeToJson(R, N));
  for (const CarriedEdge &E : R.Carried)
    Root["carried"].push_back({E.From, E.To, E.Latency});
  if (!R.SourcePlaces.empty())
    Root["source_places"] = R.SourcePlaces;
  return Root.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// The library would wrap a number that does not fit.
template <typename T>
static T narrow(const nlohmann::json &Item, const char *What) {
  if (!Item.is_number_unsigned() ||
      Item.get<uint64_t>() > std::numeric_limits<T>::max())
    throw std::out_of_range(concat(What, " must be a whole number from 0 to ",
                                   +std::numeric_limits<T>::max()));
  return Item.get<T>();
}

template <typename T>
static void read(const nlohmann::json &Record, const char *Name, T &Into) {
  if constexpr (std::is_unsigned_v<T> && !std::is_same_v<T, bool>)
    Into = narrow<T>(Record.at(Name), Name);
  else if constexpr (std::is_same_v<T, std::array<uint8_t, MaxBanks>>)
    for (uint32_t B = 0; B < MaxBanks; ++B)
      Into[B] = narrow<uint8_t>(Record.at(Name).at(B), Name);
  else
    Record.at(Name).get_to(Into);
}

static const nlohmann::json &listIn(const nlohmann::json &Record,
                                    const char *Name) {
  if (!Record.at(Name).is_array())
    throw std::out_of_range(concat(Name, " must be a list"));
  return Record.at(Name);
}

static int8_t readDelay(const nlohmann::json &Item) {
  if (!Item.is_number_integer() || Item < INT8_MIN || Item > INT8_MAX)
    throw std::out_of_range("a delay must be a whole number from -128 to 127");
  return Item.get<int8_t>();
}

static void readNode(const nlohmann::json &Record, Region &R) {
  Node &Info = R.Nodes.emplace_back();
  read(Record, "instructions", Info.Instructions);
  read(Record, "slots", Info.Slots);
  read(Record, "latency", Info.Latency);
  read(Record, "accumulator", Info.Accumulator);
  if (Record.contains("replaces"))
    read(Record, "replaces", Info.Replaces);
  if (Record.contains("fixes"))
    read(Record, "fixes", Info.Fixes);
  read(Record, "copy", Info.IsCopy);
  const unsigned Early = narrow<uint8_t>(
      Record.value("writes_early", nlohmann::json(0U)), "writes_early");
  Info.IssueRules =
      Record.at("finishes_in_order").get<bool>() * FinishesInOrder +
      Record.value("begins_cycle", false) * BeginsCycle +
      std::min(Early, MaxEarlyCycles) * WritesEarly;
  for (const nlohmann::json &Op : listIn(Record, "micro_ops"))
    R.MicroOps.Items.push_back({narrow<PortSet>(Op.at(0), "a set of ports"),
                                narrow<uint8_t>(Op.at(1), "a cycle count"),
                                readDelay(Op.at(2))});
  R.MicroOps.close();
  for (const nlohmann::json &E : listIn(Record, "preds"))
    R.Preds.Items.push_back({narrow<NodeId>(E.at(0), "a predecessor"),
                             narrow<uint8_t>(E.at(1), "a latency"),
                             E.at(2).get<bool>()});
  R.Preds.close();
  for (const auto &[Name, Lists] :
       {std::pair("defs", &R.Defs), {"uses", &R.Uses}}) {
    for (const nlohmann::json &V : listIn(Record, Name))
      Lists->Items.push_back(narrow<ValueId>(V, "a value's number"));
    Lists->close();
  }
}

/// Version 1 gave each node its busiest resource, and spill code a plain time.
static void upgradeVersion1(nlohmann::json &Root) {
  std::vector<uint8_t> Units;
  for (const nlohmann::json &Count : listIn(Root, "resource_units"))
    Units.push_back(narrow<uint8_t>(Count, "a unit count"));
  const std::vector<PortSet> Ports = portsOfResources(
      Units, narrow<uint8_t>(Root.at("issue_width"), "issue_width"));
  const auto Window =
      narrow<uint16_t>(Root.at("reorder_window"), "reorder_window");
  Root.update({{"seeks_time", false},
               {"scheduler_size", (Window + 2U) / 3},
               {"load_ports", 0U},
               {"store_ports", 0U},
               {"load_latency", PerBank{}},
               {"forward_latency", PerBank{}},
               {"folded_reloads", 0U}});
  listIn(Root, "nodes");
  for (nlohmann::json &Record : Root["nodes"]) {
    Record.update(
        {{"slots", narrow<uint8_t>(Record.at("micro_ops"), "micro_ops")},
         {"micro_ops", nlohmann::json::array()},
         {"copy", false},
         {"accumulator", 0U},
         {"finishes_in_order", false}});
    if (Record.contains("resource")) {
      const auto Resource = narrow<uint8_t>(Record["resource"], "resource");
      const uint32_t Cycles =
          narrow<uint8_t>(Record.at("resource_cycles"), "resource_cycles");
      if (Resource >= Ports.size())
        throw std::out_of_range("a node uses an unknown resource");
      if (Cycles)
        Record["micro_ops"].push_back(
            {Ports[Resource], std::min(Cycles, MaxPortCycles), 0});
    }
    listIn(Record, "preds");
    for (nlohmann::json &E : Record["preds"])
      E.push_back(E.at(1) != 0);
  }
}

static RegionFile readRegion(const nlohmann::json &Root) {
  RegionFile File;
  Region &R = File.Graph;
  read(Root, "name", File.Name);
  read(Root, "target", File.Target);
  const auto &Cores = AllCoreTraits.Values;
  const auto *Core = std::ranges::find(
      Cores, Root.at("core").get<std::string>(), &CoreTraits::Name);
  if (Core == Cores.end())
    throw std::out_of_range("core must be out-of-order, in-order or amdgpu");
  File.Around.Core = static_cast<CoreKind>(Core - Cores.begin());
  read(Root, "loop_depth", File.Around.LoopDepth);
  read(Root, "hot", File.Around.IsHot);
  read(Root, "seeks_time", File.Around.SeeksTime);
  forEachField(R.Core,
               [&](const char *Name, auto &Field) { read(Root, Name, Field); });
  for (const nlohmann::json &Record : listIn(Root, "banks")) {
    Bank &B = R.Banks.emplace_back();
    read(Record, "name", B.Name);
    read(Record, "limit", B.Limit);
    read(Record, "free_limit", B.FreeLimit);
    read(Record, "live_through", B.LiveThrough);
    if (R.Banks.size() <= MaxBanks)
      File.Around.Budget[R.Banks.size() - 1] = std::min<uint32_t>(
          narrow<uint16_t>(Record.at("budget"), "budget"), MaxBankRegisters);
  }
  for (const nlohmann::json &Record : listIn(Root, "values")) {
    LiveValue &V = R.Values.emplace_back();
    read(Record, "bank", V.Bank);
    read(Record, "weight", V.Weight);
    read(Record, "live_out", V.LiveOut);
    read(Record, "remat", V.Rematerializable);
  }
  for (const nlohmann::json &Record : listIn(Root, "nodes"))
    readNode(Record, R);
  if (Root.contains("carried"))
    for (const nlohmann::json &E : listIn(Root, "carried"))
      R.Carried.push_back({narrow<NodeId>(E.at(0), "a node"),
                           narrow<NodeId>(E.at(1), "a node"),
                           narrow<uint8_t>(E.at(2), "a latency")});
  if (Root.contains("source_places"))
    for (const nlohmann::json &Place : listIn(Root, "source_places"))
      R.SourcePlaces.push_back(narrow<uint32_t>(Place, "a place"));
  return File;
}

Result<RegionFile> parseRegionFile(std::string_view Text) {
  // Checked first, so that no other large file is ever built up in memory.
  if (Text.find(FormatName) == std::string_view::npos)
    return fail("not a region file");
  try {
    auto Root = nlohmann::json::parse(Text, [](int Depth, auto, auto &) {
      if (Depth > 8)
        throw std::out_of_range("lists are nested too deeply");
      return true;
    });
    if (Root.at("format") != FormatName)
      return fail("not a region file");
    const auto Version = narrow<uint32_t>(Root.at("version"), "version");
    if (Version < 1 || Version > RegionFileVersion)
      return fail("region file version ", Version,
                  " is unknown; this release reads versions 1 to ",
                  RegionFileVersion);
    if (Version == 1)
      upgradeVersion1(Root);
    RegionFile File = readRegion(Root);
    if (const Status Valid = validate(File.Graph); !Valid)
      return Valid.failure();
    return File;
  } catch (const std::exception &Error) {
    const std::string_view Message = Error.what();
    const size_t Skip = Message.starts_with('[') ? Message.find(']') + 2 : 0;
    return fail("damaged region file: ", Message.substr(Skip, 200));
  }
}

} // namespace optsched
