//! The bounds on analysing one call. docs/limits.md explains each to users.

/// The budget, in units of about the cost of copying a byte.
pub const WORK: usize = 42_000_000;
pub const COMMAND_COST: usize = 400;
pub const ACTION_COST: usize = 600;
/// Matching a path against the rules costs more than any other step.
pub const PATH_COST: usize = 1_200;
pub const WORD_COST: usize = 100;
/// Past the budget, this much more goes to judging the call's commands one by one, in search of a deny.
pub const RESERVE: usize = WORK / 8;
pub const RESERVE_EACH: usize = RESERVE / 64;
/// Once this much is spent, states are merged and long loops are no longer followed item by item.
pub const EXACT: usize = WORK / 4;
/// The same for a script on disk, in which repeated iterations and calls are then left out too.
pub const EXACT_SCRIPT: usize = WORK / 16;
/// Past those, an outermost loop is still followed item by item if it has no more items than this.
pub const SHORT_LOOP: usize = 8;

/// The rest of a longer command is not read.
pub const COMMAND_BYTES: usize = 4 << 20;
/// Commands within commands, through wrappers, functions, `eval` and scripts.
pub const DEPTH: usize = 80;
/// Scripts that start scripts.
pub const SCRIPT_DEPTH: usize = 8;
pub const SCRIPT_BYTES: usize = 1 << 20;
/// A lock file, which is searched for a member of its workspace.
pub const LOCK_FILE_BYTES: usize = 16 << 20;
/// Words from one brace expansion.
pub const BRACE_WORDS: usize = 10_000;

/// Alternative states kept apart. More are merged into one, in which what differs is unknown.
pub const STATES: usize = 8;
/// A longer value counts as unknown.
pub const VALUE_BYTES: usize = 4 << 20;
/// So does output that is known and unknown by turns more often than this.
pub const OUTPUT_PIECES: usize = 64;
/// A glob with more matches is judged as a search of its folder.
pub const GLOB_MATCHES: usize = 1_000;

/// Look-ups on the disk. A folder's listing counts as one, and one more for each ten entries.
pub const LOOKUPS: usize = 30_000;
pub const FOLDER_ENTRIES: usize = 20_000;
/// Entries seen in walking the trees of one call. Seeing one again counts a quarter.
pub const WALK_ENTRIES: usize = 1_000_000;
/// Time that walks may wait for the disk. Three layers of policy must fit in the hook's ten seconds.
pub const WALK_TIME: std::time::Duration = std::time::Duration::from_millis(2_500);
/// Time for telling the states of the files in trees. What is left then counts as changed.
pub const STAKE_TIME: std::time::Duration = std::time::Duration::from_millis(1_000);
/// How much is saved of what one call replaces or removes.
pub const SAVED_BYTES: u64 = 256 << 20;
/// The list of the paths that a session has created.
pub const CREATED_BYTES: usize = 8 << 20;
/// A larger file counts as holding a secret, and as matching any search.
pub const SECRET_BYTES: usize = 4 << 20;
/// Links followed in one path, as in Linux.
pub const LINKS: usize = 40;
/// The kernel refuses a longer path.
pub const PATH_BYTES: usize = 4_096;
