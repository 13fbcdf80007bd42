/**
 * @file OpenCL C after preprocessing, as cllint prints it: one byte a token, a fragment at a time.
 *
 * A fragment is a statement, a declaration, or one entry of a list in braces. Whatever it holds
 * in braces is the single byte `B`. The names of types are known, and printed as `t`.
 */

import { commaSeparated } from '../common/dialect.js';
import { sharedRules } from '../common/rules.js';
import { statementKinds } from '../common/statements.js';
import { TERMINALS } from '../common/terminals.js';

export default grammar({
  name: 'opencl_expanded',

  extras: () => [],

  // A node that is never built costs no time.
  inline: ($) => [
    $._expression,
    $._string,
    $._specifier,
    $._declared,
    $._literal,
    $._condition,
    $._tag,
  ],

  // The first two arise only at an undeclared name.
  conflicts: ($) => [
    [$._type_name, $._undeclared_name],
    [$._undeclared_name, $.pointer_declarator],
    [$.enum_specifier],
    [$.parenthesized_declarator, $.parameter_declaration],
  ],

  rules: {
    fragment: ($) =>
      choice(
        $._block_item,
        $.function_definition,
        seq('1', $._member),
        seq('2', $.enumerator),
        seq('3', $._initializer),
      ),

    ...sharedRules({
      terminal: (name) => TERMINALS[name][0],
      name: ($) => choice($.identifier, $._undeclared_name),
      typeName: ($) => $.undeclared,
      braces: ($) => $._braces,
    }),

    _statement: ($) => choice(...statementKinds($)),

    // `V` is the `(` of a vector type that a parenthesised list follows.
    vector_literal: ($) =>
      seq('V', $.type_descriptor, ')', '(', commaSeparated($._expression), ')'),

    _undeclared_name: ($) => alias($.undeclared, $.identifier),
    _braces: () => /B/,
    _literal: ($) => $.number_literal,
    _string: ($) => $.string_literal,
    identifier: () => 'i',
    undeclared: () => 'u',
    number_literal: () => 'n',
    string_literal: () => 's',
  },
});
