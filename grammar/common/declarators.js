import { commaSeparated } from './dialect.js';

/** @import { Dialect, Rules, Symbols } from './dialect.js' */

/**
 * @param {Dialect} dialect
 * @returns {Rules}
 */
export const declarators = ({ terminal, name, typeName }) => {
  /** @param {Symbols} $ */
  const qualifiers = ($) => repeat(choice($.type_qualifier, $.attribute_specifier));
  /** @param {Symbols} $ */
  const brackets = ($) =>
    seq(
      '[',
      repeat(choice($.type_qualifier, $.storage_class_specifier)),
      field('size', optional(choice($._expression, '*'))),
      ']',
    );
  const pointer = choice('*', '^');
  return {
    _declarator: ($) =>
      choice(
        name($),
        $.pointer_declarator,
        $.array_declarator,
        $.function_declarator,
        $.parenthesized_declarator,
      ),

    // A name after the `*` that is not the last one is a macro for a qualifier.
    pointer_declarator: ($) =>
      prec.right(
        seq(
          pointer,
          qualifiers($),
          optional(seq(alias(typeName($), $.type_identifier), qualifiers($))),
          field('declarator', $._declarator),
        ),
      ),
    array_declarator: ($) => prec(1, seq(field('declarator', $._declarator), brackets($))),
    function_declarator: ($) =>
      prec(1, seq(field('declarator', $._declarator), field('parameters', $.parameter_list))),
    parenthesized_declarator: ($) =>
      prec.dynamic(-10, seq('(', optional($.attribute_specifier), $._declarator, ')')),

    _abstract_declarator: ($) =>
      choice(
        $.abstract_pointer_declarator,
        $.abstract_array_declarator,
        $.abstract_function_declarator,
        $.abstract_parenthesized_declarator,
      ),

    abstract_pointer_declarator: ($) =>
      prec.right(
        seq(pointer, qualifiers($), field('declarator', optional($._abstract_declarator))),
      ),
    abstract_array_declarator: ($) =>
      prec(1, seq(field('declarator', optional($._abstract_declarator)), brackets($))),
    abstract_function_declarator: ($) =>
      prec(
        1,
        seq(
          field('declarator', optional($._abstract_declarator)),
          field('parameters', $.parameter_list),
        ),
      ),
    abstract_parenthesized_declarator: ($) => prec(1, seq('(', $._abstract_declarator, ')')),

    parameter_list: ($) =>
      seq(
        '(',
        optional(
          seq(commaSeparated($.parameter_declaration), optional(seq(',', $.variadic_parameter))),
        ),
        ')',
      ),
    variadic_parameter: () => terminal('ellipsis'),

    parameter_declaration: ($) =>
      seq(
        $._specifiers,
        optional(
          choice(
            field('declarator', $._annotated_declarator),
            seq(field('declarator', $._abstract_declarator), repeat($.attribute_specifier)),
          ),
        ),
      ),

    type_descriptor: ($) =>
      seq($._specifiers, field('declarator', optional($._abstract_declarator))),
  };
};
