/**
 * @file The rules of OpenCL C that the raw and the expanded parser share.
 *
 * A dialect supplies the terminals, and says what a name and a pair of braces are. Nodes and
 * fields are named as in tree-sitter-c, so that editors' queries for C carry over.
 */

import { declarations } from './declarations.js';
import { declarators } from './declarators.js';
import { expressions } from './expressions.js';
import { statements } from './statements.js';

/** @import { Dialect, Rules } from './dialect.js' */

/**
 * Every shared rule. The dialect adds `_statement`, `vector_literal`, `_literal` and `_string`.
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const sharedRules = (dialect) => ({
  ...declarations(dialect),
  ...declarators(dialect),
  ...statements(dialect),
  ...expressions(dialect),
});
