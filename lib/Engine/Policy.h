//===- Policy.h - Guesses at what a kernel is meant for -------------------===//
//
// A guess may choose a severity, or one of several conditions that are each
// enough. None of these can make anything proved: whatever they answer, the
// proofs stay true.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_POLICY_H
#define GPU_VALIDATION_LIB_ENGINE_POLICY_H

#include "Engine/Values/Guard.h"

namespace mlir::gpu_validation::engine {

class Trace;
struct Event;
struct Limits;

namespace policy {

//===-- Arithmetic --------------------------------------------------------===//

/// The size that a value which nobody stated is expected to have.
constexpr int64_t typicalSize = 256;
/// An index with a larger factor is taken for a hash, which is meant to wrap.
constexpr int64_t largestStride = int64_t(1) << 24;

/// Whether `value` is meant to stay within its type, since it does so at
/// typical sizes. A proof may then ask the host to see to that.
bool isMeantToFit(Expr value, unsigned width, bool isSigned);
bool isHash(Expr index);

//===-- Conditions --------------------------------------------------------===//

/// A limit that rests on a wider range than this is of no use to a host, and
/// nor is one with a number above `largestLimit`.
constexpr int64_t widestUsefulRange = int64_t(1) << 24;
constexpr int64_t largestLimit = int64_t(1) << 41;
/// A table that data indexes, such as one of hashes, is no larger than this.
constexpr int64_t largestTableBytes = int64_t(1) << 28;
/// Each host value must be allowed to be so large. A kernel that is right only
/// for a `width` of zero or one is wrong.
constexpr int64_t leastOrdinarySize = 2;
/// A sort or a scan need not work for fewer elements than this.
constexpr int64_t leastNetwork = 8;

/// The multiple of `room` that evens `numbers` out best, or zero if it is
/// negative. This is a fit by least squares.
int64_t findWeight(LaneTable &lanes, Lanes numbers, Lanes room, Mask mask);
/// Whether a host can keep `limits` with sizes that are ordinary, and with the
/// node of `event` still running.
bool isFair(Trace &trace, const Event &event, const Limits &limits);
/// Whether `limits` are in proportion to a premise that `excess` is at most
/// zero. No sum needs a size to stay below a few thousand in order not to wrap.
bool suitsPremise(Expr excess, const Limits &limits);
/// Whether `limits`, which keep an index below a fixed extent, leave the host a
/// problem that is worth running.
bool leavesUsefulProblem(Trace &trace, const Event &access,
                         const Limits &limits);
/// Whether a host would keep `limit`, which makes part of an address a digit.
/// It may bound one size by a constant, or else by `stride`. Many limits that
/// are enough for a proof leave no room, such as `rows * pitch <= pitch`.
bool isPlausibleForDigit(Expr limit, const Event &event, const Symbol *stride);
/// Orders the strides of a tensor from the innermost on. A pitch comes before
/// its multiples, and the host mostly declares them in that order.
std::tuple<int64_t, size_t, uint32_t> getStrideRank(Expr stride);

/// Whether a host would keep `limit`, which asks `stride` for room. No value
/// may make room for itself, as in `rows * pitch <= pitch`.
bool isPlausibleForStride(Algebra &algebra, Expr limit, Expr stride);

/// An index that adds the ids of two axes alike, as `512 * y + x` does in
/// workgroups of 512, is meant for one workgroup along the lower axis. This is
/// that axis's id, or null. With `isEager`, it is also one whose workgroups
/// would each have to leave room for a few more rounds.
const Symbol *findRivalAxis(Expr address, bool isEager);
/// Whether the dispatch may be meant to have one workgroup along `axis`,
/// although `write` would race in two.
bool mayBeAlone(Trace &trace, unsigned axis, const Event &write);
/// Whether an index comes from a counter in a buffer. Several workgroups can
/// share out their work so, without reading their ids.
bool drawsPlaces(const Trace &trace);

/// A loop that moves a write on by the size of one workgroup leaves no work for
/// a second workgroup along that axis. This is the id along that axis, or null.
const Symbol *findLoneAxis(Trace &trace, const Event &access);

/// Whether `event` runs only if a value of the host has one particular number.
bool isInMode(const Event &event);

/// Whether a host would keep `limit`, which keeps one access wholly below
/// another. It must relate two values, as `count <= 2 * step` does.
bool isPlausibleForHalves(Expr limit, bool areSeparate);
/// Whether two addresses have so little in common that they most likely lie in
/// two tensors, which share a buffer.
bool areSeparateRegions(const Event &left, const Event &right);
/// Whether `symbol` is a wide field of bits in data, and counts rows of
/// `pitch`. A host has a row for each value of a byte, but not for each of such
/// a field.
bool isPackedRow(const Symbol &symbol, Expr pitch);
/// Whether a buffer is more likely made for `size` than for `other`: the first
/// follows the problem's size, and the second the grid that covers it.
bool isPlainerSize(Expr size, Expr other);
/// Whether a loop's `test` holds only if a size leaves a remainder. Other loops
/// are taken to run, so their tests are named in no condition.
bool startsTail(const Symbol &test);

//===-- Findings ----------------------------------------------------------===//

/// The witness of an error needs no larger number for `size`, which measures a
/// buffer, an image or an array of descriptors.
int64_t getModestSize(const Formula &size);

/// A witness must name a value if its case changes at one of these. They differ
/// in their low bits, since a value may serve as a mask.
constexpr int64_t otherSizes[] = {0, 3, 9, 68};

/// Whether a case in which `excess` is positive would be the kernel's fault,
/// and not that of the host or the data.
bool isForKernelToKeep(Expr excess);
/// Whether the index behind `excess` is compared with data, and so is for the
/// data to keep in bounds.
bool isBoundedByData(const Event &access, Expr excess);
/// Whether a mask, a clamp or a test bounds data that becomes an index, so near
/// to `extent` that it is meant to keep it within, but leaves `excess`
/// positive.
bool letsDataThrough(Trace &trace, const Event &access, Expr excess,
                     Expr extent);
/// Whether a loop with a constant end walks past `extent`, unless data ends it
/// sooner. That end is then meant to be the array's own.
bool walksPastEnd(Trace &trace, const Event &access, Expr excess, Expr extent);
/// Whether data picks who runs `access` among those who have read `index`. The
/// indices of the others may then repeat, as the sums do that compact a list.
bool isFilteredByData(const Event &access, const Symbol &index);

/// Whether the two read and write one element that data chooses, as a histogram
/// does. Such data is meant to repeat.
bool updatesThroughIndex(Trace &trace, const Event &left, const Event &right);
/// Whether `write` stores a constant if data says so. Any number of invocations
/// are meant to set such a flag.
bool setsFlag(Trace &trace, const Event &write);
/// Whether the atomic load or store `other` is meant to meet `update` in any
/// order, as a look at a maximum is before the maximum is raised.
bool toleratesTiming(Trace &trace, const Event &other, const Event &update);
/// Whether `access` is a later step of a walk through memory whose length the
/// host chooses. A smaller problem may then be all that the kernel is for.
bool growsWithHost(Trace &trace, const Event &access);
/// Whether `guard` compares the host's values only with ids and counters. A
/// fault under `id < n` arises in any real problem, and one under `mode > 0`
/// need not.
bool testsOnlySizes(Guard guard);
bool isTestOfSize(const Symbol &test);
/// Whether `use` looks up a table by data while `sweep` has many invocations go
/// over it. Its witness takes that data to be zero.
bool isLookup(Trace &trace, const Event &use, const Event &sweep);
/// Whether `read` only gives a compare-and-swap on the same place its first
/// guess, which the loop around it corrects.
bool seedsExchange(Trace &trace, const Event &read, const Event &exchange);
/// Whether the host's values let `event` run only if one of them is at least a
/// subgroup size that has `lane`. That is how a host passes the size that it
/// got.
bool followsHostSize(Trace &trace, const Event &event, int64_t lane);

} // namespace policy

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_POLICY_H
