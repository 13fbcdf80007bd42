/**
 * @file The classes of tokens that the rules do not tell apart.
 *
 * The first entry is the byte that stands for the class in expanded text. The others are its
 * spellings in raw text. Punctuation that is missing here is its own byte.
 */

/** @param {string[]} words */
const inBothSpellings = (...words) => words.flatMap((word) => [word, `__${word}`]);

/** @param {string[]} words */
const withGnuSpellings = (...words) => words.flatMap((word) => [word, `__${word}`, `__${word}__`]);

export const TERMINALS = {
  additive: ['+', '+', '-'],
  divide: ['/', '/', '%'],
  shift: ['h', '<<', '>>'],
  ordering: ['<', '<', '>', '<=', '>='],
  equality: ['e', '==', '!='],
  and: ['A', '&&'],
  or: ['O', '||'],
  not: ['!', '!', '~'],
  step: ['p', '++', '--'],
  compoundAssignment: ['a', '+=', '-=', '*=', '/=', '%=', '&=', '|=', '^=', '<<=', '>>='],
  arrow: ['>', '->'],
  ellipsis: ['_', '...'],

  storage: [
    'c',
    'typedef',
    'extern',
    'static',
    'auto',
    'register',
    '_Noreturn',
    ...withGnuSpellings('inline'),
    ...inBothSpellings('kernel'),
  ],
  qualifier: [
    'q',
    ...withGnuSpellings('const', 'volatile', 'restrict'),
    ...inBothSpellings('global', 'local', 'constant', 'private', 'generic'),
    ...inBothSpellings('read_only', 'write_only', 'read_write'),
    'pipe',
  ],
  type: [
    't',
    ...[
      'void',
      'bool',
      '_Bool',
      'char',
      'short',
      'int',
      'long',
      'half',
      'float',
      'double',
      'unsigned',
      '_Complex',
      '__auto_type',
    ],
    ...withGnuSpellings('signed'),
    ...['uchar', 'ushort', 'uint', 'ulong', 'size_t', 'ptrdiff_t', 'intptr_t', 'uintptr_t'],
  ],
  struct: ['S', 'struct'],
  union: ['U', 'union'],
  enum: ['E', 'enum'],
  typeof: ['T', '__typeof__', '__typeof', '__typeof_unqual__', '__typeof_unqual'],
  alignas: ['L', '_Alignas'],
  attribute: ['@', '__attribute__', '__attribute'],
  asm: ['M', '__asm__', '__asm', 'asm'],
  staticAssert: ['X', '_Static_assert'],
  query: ['z', 'sizeof', 'vec_step', '_Alignof', '__alignof', '__alignof__'],
  generic: ['G', '_Generic'],
  typeBuiltin: [
    'b',
    '__builtin_astype',
    '__builtin_bit_cast',
    '__builtin_classify_type',
    '__builtin_convertvector',
    '__builtin_offsetof',
    '__builtin_types_compatible_p',
    '__builtin_va_arg',
    '__builtin_vectorelements',
  ],

  if: ['I', 'if'],
  else: ['l', 'else'],
  switch: ['H', 'switch'],
  while: ['W', 'while'],
  do: ['o', 'do'],
  for: ['F', 'for'],
  case: ['C', 'case'],
  default: ['D', 'default'],
  goto: ['J', 'goto'],
  return: ['R', 'return'],
  break: ['K', 'break'],
  continue: ['N', 'continue'],
};

/** @typedef {keyof typeof TERMINALS} Terminal */
