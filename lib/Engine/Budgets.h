//===- Budgets.h - Every limit of the engine, with its reason -------------===//
//
// Work is counted in steps and never in time, so that verdicts repeat. A step
// is about one operation on a value that all lanes share, and the engine takes
// some fifty million in a second. Reaching a limit may leave a property
// unproved or a fault unfound, but it never makes anything proved.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_BUDGETS_H
#define GPU_VALIDATION_LIB_ENGINE_BUDGETS_H

#include <cstddef>
#include <cstdint>

namespace mlir::gpu_validation::engine::budget {

//===-- Values ------------------------------------------------------------===//

/// A larger polynomial becomes one opaque symbol. The index into a tensor of
/// four dimensions, with a division for each, has fewer terms and factors.
constexpr size_t terms = 32, factors = 8;
/// A choice by lane between longer sums would double their length.
constexpr size_t termsInChoice = 16;
/// Only the newest facts of a guard are read, which keeps long lists cheap.
constexpr unsigned factsRead = 64;
/// A deeper conjunction stays one fact, which bounds the recursion.
constexpr unsigned conjunctionDepth = 32;
/// A glance at a guard looks so deep into a conjunction.
constexpr unsigned glanceDepth = 8;
/// The prover tries each inequality on each symbol, so it takes only so many.
constexpr unsigned inequalities = 24;
/// One search of the prover. Real indices need fewer than ten eliminations.
constexpr unsigned proverSteps = 96, proverDepth = 14;
/// Nobody could read a condition with more symbols in one of its terms.
constexpr unsigned symbolsInCondition = 24;

//===-- Run ---------------------------------------------------------------===//

/// After this much work loops are no longer unrolled. After twice as much they
/// are not run a second time, and after `run` the trace ends.
constexpr size_t unrolling = 1'500'000, run = 6'000'000;
/// A loop whose iterations have taken this much work is summarized, so that one
/// loop leaves work for the others.
constexpr size_t oneLoop = 250'000;
/// How many iterations are unrolled. A loop over workgroup or private memory
/// may fill a table of 256 cells. One that may also end on something unknown
/// may walk the 32 bits of a word. Any other may be a short filter.
constexpr unsigned localTurns = 260, openTurns = 33, plainTurns = 17;
/// The runs of a quiet loop that a new run is held against: one for each row of
/// a tile in registers.
constexpr size_t quietRuns = 64;
/// A loop is unrolled in full if its guard bounds it so, as `min(rows, 4)`
/// does.
constexpr int64_t boundedTurns = 8;
/// A summary covers at most so many iterations, as a ring of four buffers
/// needs.
constexpr unsigned period = 4;
/// A ring of asynchronous copies may have so many buffers.
constexpr unsigned copyPeriod = 16;
/// The numbers that are tried as a bound of what a loop carries: those beside
/// each of three tests.
constexpr size_t thresholds = 9;
/// Bodies are run by recursion, which this keeps within a thread's stack.
constexpr unsigned nesting = 3200;
/// A write of more parts to private memory is not kept cell by cell.
constexpr unsigned cellsWritten = 1024;
/// An access is run again for so many of the host's modes, as a kernel for
/// tensors of any rank and layout has.
constexpr unsigned modeSplits = 15;
/// The host may choose among so many cells, as it does the axis of a tensor.
constexpr int64_t chosenCells = 8;
/// The bounds of a float are followed through so many operations.
constexpr unsigned floatDepth = 12;
/// A mark for "not found" is looked for behind so many choices.
constexpr unsigned markDepth = 4;
/// Each condition under which a private cell was written adds a choice.
constexpr unsigned alternatives = 4;
/// What each node depends on settles in two or three rounds in real programs.
constexpr unsigned influenceRounds = 8;
/// How often the program is run again because some sum turned out to wrap. Each
/// run finds all such sums but those that it hides, so few are needed.
constexpr unsigned wrappingRounds = 4;
/// An operand that has wrapped in so many turns of a loop does so in the rest.
constexpr unsigned failedReads = 3;

//===-- Prove -------------------------------------------------------------===//

/// An address is split into no more digits, and by no more of the host's
/// strides. Each further stride multiplies the search.
constexpr unsigned digits = 16, strides = 3;
/// The barrier that orders all earlier accesses is nearly always among the last
/// few, so the search for it ends here.
constexpr size_t barriersRead = 256;
/// Workgroup and private memory is followed up to so many cells, which no
/// device's workgroup memory exceeds.
constexpr int64_t cells = 1 << 18;
/// The newest writes to one cell that are read, and the newest writes whose
/// address is not known. Older ones seldom cover what these do not.
constexpr unsigned writesToCell = 8, symbolicWrites = 64;
/// Two writes are joined as the sides of one branch if each has at most so many
/// tests of its own. Most pairs of guards fail alike in all their cells.
constexpr unsigned mergedFacts = 4, failedMerges = 8;
/// A read is split by so many two-way choices, each of which doubles the work.
constexpr unsigned readSplits = 4;
/// A condition is simplified for one lane down to this depth.
constexpr unsigned simplificationDepth = 8;
/// For the bounds of local memory, and again for those of buffers. The unrolled
/// loads of a tiled matrix product take about half of it.
constexpr size_t bounds = 2'000'000;
/// For the races in one object, and for witnesses once its proof has failed.
constexpr size_t workgroupRaces = 3'000'000, bufferRaces = 600'000,
                 racesAfterFailure = 500'000;
/// For the pairs that barriers order. All objects together get as much as a few
/// of them get in a check.
constexpr size_t conflicts = 4 * workgroupRaces;
/// Two nodes that meet so often will go on meeting in later iterations.
constexpr unsigned failuresOfPair = 4;
/// From so many accesses on, it pays to compare whole workgroups first.
constexpr size_t manyAccesses = 32;
/// The same for the tiles of a tensor, whose pairs cost more.
constexpr size_t tileAccesses = 4;
/// The entries of all the clocks of one timeline, which take four bytes each.
constexpr size_t timeline = 16'000'000;
/// For showing that the sums of one trace do not wrap.
constexpr size_t premises = 1'500'000;
/// For the tickets and the indices that one object holds.
constexpr size_t contents = 100'000;
/// The entry of a list is written soon after its ticket is drawn.
constexpr size_t eventsAfterDraw = 64;
/// For telling which reads are covered by writes.
constexpr size_t coverage = 1'200'000;

//===-- Refute ------------------------------------------------------------===//

/// For all the searches of one rule. Those that come late still try the usual
/// case, until twice as much is spent.
constexpr size_t searches = 400'000;
/// What a search costs at least, so that cheap ones are not endless.
constexpr size_t leastSearch = 1000;
/// The iterations of an unrolled loop mostly fail alike.
constexpr unsigned searchesAtNode = 12;
/// One search tries so many workgroups and iterations for each choice of sizes,
/// so many choices, and the edges of so many tests.
constexpr unsigned positions = 32, sizes = 16, boundaries = 24;
/// For making a witness small. A reader follows no more values than this.
constexpr size_t shrinking = 200'000, valuesShrunk = 4;
/// Expressions are evaluated and followed by recursion, within a thread's
/// stack.
constexpr unsigned evaluationDepth = 512, flowDepth = 1024;
/// For the write that a load sees. Without a limit, one load in a sorting
/// network would lead back through every store of the kernel.
constexpr size_t writesSeen = 250'000;
/// For following bad values to their uses.
constexpr size_t flow = 200'000;
/// The tests that are assumed on the way. With fewer, more results are reused.
constexpr unsigned flowAssumptions = 12;
/// Lanes mostly fare alike, so a use is left after so many unsure ones.
constexpr unsigned unsureLanes = 4;
/// The lanes with which one lane is paired in a race. One that is harmful is
/// nearly always among the first.
constexpr size_t partners = 4;
/// The parts of two stores that are compared, which a matrix does not exceed.
constexpr unsigned partsCompared = 64;
/// For telling which reads find nothing written in one case.
constexpr size_t unwrittenReads = 150'000;
/// The cases of a `switch` over an id or a mode, for a condition to exclude the
/// rest.
constexpr int64_t enumeratedCases = 16;
/// For runs on plain numbers, in nodes times invocations. Most faults come
/// early, so each finding first gets a short run. Ever longer ones follow until
/// all the findings of a kernel have spent `replays`, which takes under half a
/// second.
constexpr size_t firstReplay = 100'000, replays = 32'000'000;
/// In such a run, looking at so many earlier touches of a word is one step.
constexpr size_t touchesPerStep = 8;
/// For a run that only looks for faults, which every unproved kernel pays for,
/// and for a longer one where a spent budget has left code unexamined.
constexpr size_t briefSearch = 100'000, plainSearch = 4'000'000;
/// The same where such a run is the only search: for a missing wait, say.
constexpr size_t timedSearch = 16'000'000;
/// How many host values are changed in search of a dispatch that keeps all the
/// conditions. A chain of strides needs one change for each.
constexpr unsigned hostChanges = 96;

//===-- Rules -------------------------------------------------------------===//

/// A reader gains nothing from more gaps, or from more unwritten variables.
constexpr size_t gaps = 32, unwrittenVariables = 4;
/// The limits that are kept while a proof is made, and the conditions that are
/// left in the end. No host would check more.
constexpr size_t limits = 160, conditions = 64;
/// For asking which conditions imply others. All pairs are compared. Once this
/// is spent, the report may list a condition that others imply.
constexpr size_t implications = 800'000;
/// So many limits that differ only by a constant stay apart, since a more
/// general limit may yet imply each of them under its own guard.
constexpr ptrdiff_t alikeLimits = 4;
/// So many elements of an array of descriptors can be kept apart, pair by pair.
constexpr int64_t descriptors = 8;
/// The atomics between two barriers that are held against each other.
constexpr size_t recentAtomics = 32;
/// The strides and offsets in which a buffer that is updated in place may
/// differ from its source: those of four dimensions.
constexpr size_t equalStrides = 5;
/// The pairs of a read and a write that are compared to allow a call in place.
constexpr size_t inPlacePairs = 4096;
/// A proof by cases runs the program for each number up to this, as a filter's
/// radius has, and only if one assessment took no more than this work.
constexpr int64_t lastCase = 16;
constexpr size_t workInCases = 500'000;
/// A sort or a scan whose size comes from the host is tried with up to so many
/// elements for each lane, and only if one assessment took no more than this
/// work.
constexpr int64_t elementsOfLane = 8;
constexpr size_t workInNetwork = 4'000'000;
/// The tests of a guard that are tried as a mode.
constexpr size_t modes = 3;
/// The tests of a mode that one condition names. More would not be read.
constexpr size_t modesNamed = 5;

} // namespace mlir::gpu_validation::engine::budget

#endif // GPU_VALIDATION_LIB_ENGINE_BUDGETS_H
