/**
 * @file OpenCL C as it is written, for editors.
 *
 * Nothing is known of macros and typedefs here, so any name may be a type, and a directive may
 * stand between any two tokens: the branches of an `#if` need not be whole statements. Only an
 * `#include` or a `#define` that stands between statements has parts.
 */

import { commaSeparated, PRECEDENCE } from './common/dialect.js';
import { sharedRules } from './common/rules.js';
import { statementKinds } from './common/statements.js';
import { TERMINALS } from './common/terminals.js';

const VECTOR_TYPE = /(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)/;

const OPAQUE_TYPE = choice(
  /image(1d(_array|_buffer)?|2d(_array)?(_msaa)?(_depth)?|3d)_t/,
  /(sampler|event|clk_event|queue|ndrange|reserve_id)_t/,
  /atomic_(u?(int|long|intptr_t)|half|float|double|size_t|ptrdiff_t|flag)/,
);

const END_OF_LINE = token.immediate(/[ \t]*\r?\n/);

const IN_DIRECTIVE = /[^/\n]|\/[^*/\n]|\\[ \t]*\r?\n/;

/** @param {string} name */
const directive = (name) => token(prec(1, new RegExp(`#[ \\t]*${name}`)));

/**
 * @param {string} name
 * @param {RuleOrLiteral[]} operands
 */
const directiveLine = (name, ...operands) =>
  seq(alias(directive(name), `#${name}`), ...operands, END_OF_LINE);

/** @param {import('./common/terminals.js').Terminal} name */
const terminal = (name) => {
  const [, ...spellings] = TERMINALS[name];
  return spellings.length === 1 ? spellings[0] : choice(...spellings);
};

export default grammar({
  name: 'opencl',

  word: ($) => $.identifier,

  extras: ($) => [/\s|\\[ \t]*\r?\n/, $.comment, $.preproc_call],

  inline: ($) => [$._specifier, $._declared, $._literal, $._condition, $._tag],

  // What a name is shows only some tokens later.
  conflicts: ($) => [
    [$._expression, $.macro_statement],
    [$.primitive_type, $.vector_literal],
    [$.function_definition, $.declaration, $.attributed_statement],
    [$._type_name, $._expression, $.macro_statement],
    [$._type_name, $._expression],
    [$._type_name, $._declarator],
    [$._declarator, $.pointer_declarator],
    [$.enum_specifier],
    [$.parenthesized_declarator, $.parameter_declaration],
  ],

  rules: {
    translation_unit: ($) => repeat(choice($.function_definition, $._block_item)),

    ...sharedRules({
      terminal,
      name: ($) => $.identifier,
      typeName: ($) => $.identifier,
      braces: (_, contents) => seq('{', contents, '}'),
    }),

    _block_item: ($) =>
      choice(
        $._statement,
        $.declaration,
        $.static_assert_declaration,
        $.preproc_include,
        $.preproc_def,
        $.preproc_function_def,
      ),

    _statement: ($) => choice(...statementKinds($), $.attributed_statement, $.macro_statement),

    attributed_statement: ($) =>
      seq(
        repeat1($.attribute_specifier),
        choice($.for_statement, $.while_statement, $.do_statement),
      ),

    // A macro that stands for whole statements or declarations needs no `;`.
    macro_statement: ($) =>
      prec.dynamic(-20, seq(field('name', $.identifier), field('arguments', $.argument_list))),

    // A macro's arguments may be types.
    argument_list: ($) =>
      seq(
        '(',
        optional(commaSeparated(choice($._expression, prec.dynamic(-2, $.type_descriptor)))),
        ')',
      ),

    primitive_type: ($) => choice(terminal('type'), $._vector_type, token(OPAQUE_TYPE)),
    _vector_type: () => VECTOR_TYPE,

    vector_literal: ($) =>
      prec.dynamic(
        PRECEDENCE.postfix,
        seq(
          '(',
          field('type', alias($._vector_type, $.primitive_type)),
          ')',
          field('arguments', $.argument_list),
        ),
      ),

    _literal: ($) => choice($.number_literal, $.char_literal, $.true, $.false),
    true: () => 'true',
    false: () => 'false',

    // Any preprocessing number, which takes in every base and suffix.
    number_literal: () => /\.?\d([eEpP][+-]|[\w.])*/,
    char_literal: () => /L?'([^'\\\n]|\\.)+'/,

    _string: ($) => choice($.string_literal, $.concatenated_string),
    concatenated_string: ($) =>
      prec.right(seq($.string_literal, repeat1(choice($.string_literal, $.identifier)))),
    string_literal: ($) =>
      seq(
        choice('"', 'L"'),
        repeat(
          choice(alias(token.immediate(prec(2, /[^\\"\n]+/)), $.string_content), $.escape_sequence),
        ),
        token.immediate('"'),
      ),
    escape_sequence: () =>
      token.immediate(prec(2, /\\([0-7]{1,3}|x[\da-fA-F]+|u[\da-fA-F]{4}|U[\da-fA-F]{8}|\r?\n|.)/)),

    identifier: () => /[A-Za-z_$\u00c0-\u1fff\u3040-\ud7ff][\w$\u00c0-\u1fff\u3040-\ud7ff]*/,
    comment: () => token(choice(/\/\/(\\\r?\n|[^\n])*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),

    preproc_include: ($) =>
      directiveLine(
        'include',
        field('path', choice($.string_literal, $.system_lib_string, $.preproc_arg)),
      ),
    system_lib_string: () => /<[^>\n]*>/,

    preproc_def: ($) =>
      directiveLine('define', field('name', $.identifier), field('value', repeat($.preproc_arg))),
    preproc_function_def: ($) =>
      directiveLine(
        'define',
        field('name', $.identifier),
        field('parameters', $.preproc_params),
        field('value', repeat($.preproc_arg)),
      ),
    preproc_params: ($) =>
      seq(
        token.immediate('('),
        optional(commaSeparated(choice($.identifier, seq(optional($.identifier), '...')))),
        ')',
      ),

    // Any directive, as one token. It ends before a comment.
    preproc_call: () => token(seq('#', repeat(IN_DIRECTIVE))),

    // The rest of a directive's line, up to a comment.
    preproc_arg: () => token(prec(-1, seq(/\S/, repeat(IN_DIRECTIVE)))),
  },
});
