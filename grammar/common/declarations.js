import { commaSeparated, fullExpression, typeOrExpression } from './dialect.js';

/** @import { Dialect, Rules, Symbols } from './dialect.js' */

/**
 * Attributes before the first declarator count as specifiers.
 * @param {Symbols} $
 * @param {RuleOrLiteral} declarator
 */
const declaratorList = ($, declarator) =>
  seq(declarator, repeat(seq(',', repeat($.attribute_specifier), declarator)));

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const declarations = ({ terminal, name, typeName, braces }) => ({
  function_definition: ($) =>
    seq(
      $._specifiers,
      field('declarator', $._declarator),
      repeat($.attribute_specifier),
      field('body', $.compound_statement),
    ),

  // `a * b;` with an unknown `a` is a declaration: the product would be of no use.
  declaration: ($) =>
    prec.dynamic(2, seq($._specifiers, optional(declaratorList($, $._declared)), ';')),

  _declared: ($) => field('declarator', choice($._annotated_declarator, $.init_declarator)),

  init_declarator: ($) =>
    seq(
      field('declarator', $._annotated_declarator),
      '=',
      field('value', choice($._expression, $.initializer_list)),
    ),

  _annotated_declarator: ($) => choice($._declarator, $.attributed_declarator),

  attributed_declarator: ($) =>
    seq(
      $._declarator,
      choice(
        seq($.gnu_asm_expression, repeat($.attribute_specifier)),
        repeat1($.attribute_specifier),
      ),
    ),

  static_assert_declaration: ($) =>
    seq(terminal('staticAssert'), '(', $._expression, optional(seq(',', $._string)), ')', ';'),

  // Which specifiers go together is for the type checker to say.
  _specifiers: ($) => repeat1($._specifier),

  _specifier: ($) =>
    choice(
      $.storage_class_specifier,
      $.type_qualifier,
      $.attribute_specifier,
      $.alignas_qualifier,
      field(
        'type',
        choice(
          $.primitive_type,
          $._type_name,
          $.struct_specifier,
          $.union_specifier,
          $.enum_specifier,
          $.typeof_specifier,
        ),
      ),
    ),

  _type_name: ($) => prec.dynamic(-1, alias(typeName($), $.type_identifier)),

  storage_class_specifier: () => terminal('storage'),
  type_qualifier: () => terminal('qualifier'),
  primitive_type: () => terminal('type'),
  typeof_specifier: ($) =>
    seq(terminal('typeof'), '(', choice($.type_descriptor, fullExpression($)), ')'),
  alignas_qualifier: ($) => seq(terminal('alignas'), '(', typeOrExpression($), ')'),

  attribute_specifier: ($) =>
    seq(terminal('attribute'), '(', '(', commaSeparated(optional($.attribute)), ')', ')'),

  attribute: ($) =>
    seq(
      field('name', choice(name($), $.type_qualifier, $.storage_class_specifier)),
      optional(alias($.type_argument_list, $.argument_list)),
    ),

  struct_specifier: ($) => prec.right(seq(terminal('struct'), $._record)),
  union_specifier: ($) => prec.right(seq(terminal('union'), $._record)),

  _record: ($) =>
    prec.right(
      seq(
        repeat($.attribute_specifier),
        choice(
          $._tag,
          seq(
            optional($._tag),
            field('body', $.field_declaration_list),
            repeat($.attribute_specifier),
          ),
        ),
      ),
    ),

  _tag: ($) => field('name', alias(name($), $.type_identifier)),

  field_declaration_list: ($) => braces($, repeat($._member)),

  _member: ($) => choice($.field_declaration, $.static_assert_declaration, ';'),

  field_declaration: ($) =>
    seq($._specifiers, optional(declaratorList($, $._field_declarator)), ';'),

  _field_declarator: ($) =>
    choice(
      seq(field('declarator', $._annotated_declarator), optional($.bitfield_clause)),
      $.bitfield_clause,
    ),

  bitfield_clause: ($) => seq(':', $._expression, repeat($.attribute_specifier)),

  // In `_Generic(x, enum e: 1)`, the `:` starts no underlying type.
  enum_specifier: ($) =>
    seq(
      terminal('enum'),
      repeat($.attribute_specifier),
      choice(
        $._tag,
        seq(
          optional($._tag),
          optional(seq(':', field('underlying_type', $.type_descriptor))),
          $._enum_body,
        ),
      ),
    ),

  _enum_body: ($) =>
    prec.right(seq(field('body', $.enumerator_list), repeat($.attribute_specifier))),

  enumerator_list: ($) => braces($, optional(seq(commaSeparated($.enumerator), optional(',')))),

  enumerator: ($) =>
    seq(
      field('name', name($)),
      repeat($.attribute_specifier),
      optional(seq('=', field('value', $._expression))),
    ),

  initializer_list: ($) => braces($, optional(seq(commaSeparated($._initializer), optional(',')))),

  _initializer: ($) => choice($._expression, $.initializer_list, $.initializer_pair),

  initializer_pair: ($) =>
    seq(
      choice(
        seq(repeat1(field('designator', choice($.field_designator, $.subscript_designator))), '='),
        // GNU's older forms: `[1] value` and `name: value`.
        field('designator', $.subscript_designator),
        seq(field('designator', alias(name($), $.field_identifier)), ':'),
      ),
      field('value', choice($._expression, $.initializer_list)),
    ),

  field_designator: ($) => seq('.', alias(name($), $.field_identifier)),
  subscript_designator: ($) =>
    seq('[', $._expression, optional(seq(terminal('ellipsis'), $._expression)), ']'),
});
