//===- Confirmation.cpp - Which leaders get an entry ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Confirmation.h"

namespace optsched {

Confirmation::Confirmation(std::span<const HotSite> Sites, Track &Trials,
                           WholeRuns &Whole, Finale Afforded,
                           FaultHandler OnFault)
    : Sites(Sites), Trials(Trials), Whole(Whole), Afforded(Afforded),
      OnFault(std::move(OnFault)), Faulty(Sites.size()) {
  for (const HotSite &Hot : Sites) {
    Untuned.push_back(Hot.Untuned);
    Ruling &Own = Rulings.emplace_back();
    for (size_t I = 0; I < Hot.Known.size(); ++I)
      Own.Standing.push_back(I);
  }
}

const Schedule &Confirmation::holderOf(size_t Site, const Ruling &Own) const {
  return Own.Standing.empty() ? Untuned[Site]
                              : Sites[Site].Known[Own.Standing.front()];
}

void Confirmation::dropFaulty(std::vector<Ruling> &Proposed) const {
  for (size_t Site = 0; Site < Sites.size(); ++Site) {
    Ruling &Own = Proposed[Site];
    if (Own.New && std::ranges::count(Faulty[Site], Own.New->Edits))
      Own.New.reset();
    std::erase_if(Own.Standing, [&](size_t I) {
      return std::ranges::count(Faulty[Site], Sites[Site].Known[I]);
    });
  }
}

void Confirmation::reject(const Variant &Edits, const std::string &Fault) {
  OnFault(Edits, Fault);
  // The untuned parts are blamed only if there is no other.
  const auto IsPlain = [&](size_t I) {
    return Edits[I].empty() || Edits[I] == Untuned[I];
  };
  bool AreAllPlain = true;
  for (size_t I = 0; I < Sites.size(); ++I)
    AreAllPlain &= IsPlain(I);
  const Variant Before = variantsOf(Rulings).back();
  for (size_t I = 0; I < Sites.size(); ++I) {
    if (Edits[I] == Untuned[I] ? !AreAllPlain : AreAllPlain && Edits[I].empty())
      continue;
    Faulty[I].push_back(Edits[I]);
    if (AreAllPlain)
      Untuned[I] = {};
  }
  dropFaulty(Rulings);
  if (variantsOf(Rulings).back() != Before)
    Measured.reset();
}

/// For the sites where something is to be decided.
std::vector<Heat>
Confirmation::heatsFor(std::span<const Individual> Leaders) const {
  std::vector<Heat> Heats;
  for (size_t Site = 0; Site < Sites.size(); ++Site) {
    const Ruling &Now = Rulings[Site];
    Heat Own{Site};
    std::set Decided{Own.enter(Untuned[Site])};
    for (const size_t I : Now.Standing)
      Decided.insert(Own.enter(Sites[Site].Known[I]));
    if (Now.New)
      Decided.insert(Own.enter(Now.New->Edits));
    const bool Challenges =
        !std::ranges::count(Faulty[Site], Leaders[Site].Edits) &&
        !Decided.contains(Own.enter(Leaders[Site].Edits));
    if (Challenges || (!Now.IsTimed && !Now.Standing.empty()))
      Heats.push_back(std::move(Own));
  }
  return Heats;
}

Ruling Confirmation::rule(Heat Own, const Meeting &Held,
                          const Individual &Leader) const {
  const auto Compare = [&](const Schedule &One, const Schedule &Other) {
    return Held.compare(Own.enter(One), Own.enter(Other));
  };
  const Schedule &Plain = Untuned[Own.Site];
  const std::vector<Schedule> &Known = Sites[Own.Site].Known;
  Ruling Next = Rulings[Own.Site];
  // What an earlier tuning proved stays until the clock speaks against it.
  std::erase_if(Next.Standing,
                [&](size_t I) { return Compare(Known[I], Plain).isSlower(); });
  std::ranges::sort(Next.Standing, {}, [&](size_t I) {
    return Compare(Known[I], Plain).Time.Change;
  });
  Next.IsTimed = true;
  const auto Beats = [&](const Schedule &Other) {
    // Few whole runs follow slices, and they may be too noisy to refuse luck.
    const Comparison Found = Compare(Leader.Edits, Other);
    return &Trials == &Whole ? Found.isFaster() : Found.isFasterOfMany();
  };
  if (std::ranges::count(Own.Versions, Leader.Edits) &&
      Compare(Leader.Edits, Plain).isFasterAnywhere() && Beats(Plain) &&
      Beats(holderOf(Own.Site, Next)) &&
      (!Next.New || Compare(Leader.Edits, Next.New->Edits).Time.Change < 0))
    Next.New = Leader;
  const Schedule &Used = Next.New ? Next.New->Edits : holderOf(Own.Site, Next);
  Next.OverUntuned = Compare(Used, Plain).Time;
  Next.OverStock = Compare(Used, {}).Time;
  return Next;
}

Result<std::vector<Ruling>>
Confirmation::prove(std::span<const Individual> Leaders, double Until) {
  while (true) {
    const std::vector<Heat> Heats = heatsFor(Leaders);
    const Result<std::vector<Meeting>> Held = Trials.meet(Heats, Until);
    if (!Held)
      return Held.failure();
    std::vector<Ruling> Proposed = Rulings;
    bool IsSound = true;
    for (size_t I = 0; I < Heats.size(); ++I) {
      const size_t Site = Heats[I].Site;
      if (const std::optional<size_t> Wrong = (*Held)[I].Faulty) {
        Variant Edits(Sites.size());
        Edits[Site] = Heats[I].Versions[*Wrong];
        reject(Edits, (*Held)[I].Fault);
        IsSound = false;
      } else if (IsSound) {
        Proposed[Site] = rule(Heats[I], (*Held)[I], Leaders[Site]);
      }
    }
    if (IsSound)
      return Proposed;
  }
}

std::array<Variant, 4>
Confirmation::variantsOf(std::span<const Ruling> Proposed) const {
  Variant Start;
  Variant Finalist;
  for (size_t Site = 0; Site < Sites.size(); ++Site) {
    const Ruling &Own = Proposed[Site];
    Start.push_back(holderOf(Site, Own));
    Finalist.push_back(Own.New ? Own.New->Edits : Start.back());
  }
  const Variant Stock(Sites.size());
  if (!Afforded.HasUntuned)
    return {Stock, Stock, Stock, Finalist};
  return {Stock, Untuned, Start, Finalist};
}

static std::vector<Variant> distinct(std::span<const Variant> Variants) {
  std::vector<Variant> Field;
  for (const Variant &Own : Variants)
    if (!std::ranges::count(Field, Own))
      Field.push_back(Own);
  return Field;
}

Estimate Confirmation::sumOf(std::span<const Ruling> Proposed,
                             Estimate Ruling::*Part) const {
  Estimate Sum;
  for (size_t Site = 0; Site < Sites.size(); ++Site)
    for (double Estimate::*End :
         {&Estimate::Change, &Estimate::Low, &Estimate::High})
      Sum.*End += Trials.scaleOf(Site) * (Proposed[Site].*Part).*End;
  return Sum;
}

/// Slices resolve gains that a few whole runs cannot. After them, those refuse
/// only a program that shows no gain, and clearly not the one that was proved.
bool Confirmation::wins(std::span<const Ruling> Proposed,
                        const Comparison &OverUntuned,
                        const Comparison &OverHolder) const {
  if (&Trials == &Whole)
    return OverUntuned.isFasterAnywhere() && OverHolder.isFaster();
  const double Proved =
      sumOf(Proposed,
            Afforded.HasUntuned ? &Ruling::OverUntuned : &Ruling::OverStock)
          .Change;
  return (OverUntuned.Time.Change < 0 || OverUntuned.Time.Low < Proved) &&
         !OverHolder.isSlower();
}

/// No choice is made among these runs but between the finalist and where it
/// started, so they carry no luck of the search.
Status Confirmation::conclude(std::vector<Ruling> Proposed, double Until) {
  const auto Variants = variantsOf(Proposed);
  const auto &[Stock, Plain, Start, Finalist] = Variants;
  if (Start == Plain && (Finalist == Plain || Finalist == Untuned)) {
    Rulings = std::move(Proposed);
    Measured.reset();
    return {};
  }
  const std::vector<Variant> Field = distinct(Variants);
  const Result<Meeting> Held = Whole.hold(Field, Afforded.Layouts, Until);
  if (!Held)
    return Held.failure();
  if (const std::optional<size_t> Wrong = Held->Faulty) {
    reject(Field[*Wrong], Held->Fault);
    dropFaulty(Proposed);
    return conclude(std::move(Proposed), Until);
  }
  const auto Compare = [&](const Variant &One, const Variant &Other) {
    return Held->compare(std::ranges::find(Field, One) - Field.begin(),
                         std::ranges::find(Field, Other) - Field.begin());
  };
  const bool StartFalls = Compare(Start, Plain).isSlower();
  const Variant &Holder = StartFalls ? Plain : Start;
  const bool Wins =
      Finalist != Holder &&
      wins(Proposed, Compare(Finalist, Plain), Compare(Finalist, Holder));
  Rulings = std::move(Proposed);
  for (Ruling &Own : Rulings) {
    // An entry that is a part of the winner has not been shown to be slower.
    if (StartFalls && (!Wins || Own.New))
      Own.Standing.clear();
    if (!Wins)
      Own.New.reset();
  }
  Measured.reset();
  if (const Variant &Winner = Wins ? Finalist : Holder; Winner != Plain)
    Measured = {Compare(Winner, Stock),
                Afforded.HasUntuned ? Compare(Winner, Plain).Time
                                    : sumOf(Rulings, &Ruling::OverUntuned),
                !Afforded.HasUntuned};
  return {};
}

Status Confirmation::run(std::span<const Individual> Leaders, double ProofUntil,
                         double Until, bool IsLast) {
  Result<std::vector<Ruling>> Proposed = prove(Leaders, ProofUntil);
  if (!Proposed)
    return Proposed.failure();
  if (IsLast || variantsOf(*Proposed) != variantsOf(Rulings))
    return conclude(std::move(*Proposed), Until);
  Rulings = std::move(*Proposed);
  return {};
}

double Confirmation::secondsToProve(std::span<const Individual> Leaders) const {
  return Trials.secondsToMeet(heatsFor(Leaders));
}

double Confirmation::secondsToConclude(std::span<const Individual> Leaders,
                                       size_t Runs) const {
  std::vector<Ruling> Proposed = Rulings;
  for (size_t Site = 0; Site < Sites.size(); ++Site)
    Proposed[Site].New = Leaders[Site];
  return Whole.secondsToHold(distinct(variantsOf(Proposed)), Afforded.Layouts,
                             Runs);
}

} // namespace optsched
