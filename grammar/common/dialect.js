/** @file What a dialect supplies to the shared rules, and the pieces that those have in common. */

/** @typedef {GrammarSymbols<string>} Symbols */
/** @typedef {Record<string, RuleBuilder<string>>} Rules */
/** @typedef {import('./terminals.js').Terminal} Terminal */

/**
 * @typedef {object} Dialect
 * @property {(name: Terminal) => RuleOrLiteral} terminal A class of tokens.
 * @property {($: Symbols) => Rule} name An identifier that is not being used as a type.
 * @property {($: Symbols) => Rule} typeName An identifier that may be a type.
 * @property {($: Symbols, contents: RuleOrLiteral) => RuleOrLiteral} braces
 */

export const PRECEDENCE = {
  assignment: 1,
  conditional: 2,
  or: 3,
  and: 4,
  bitOr: 5,
  bitXor: 6,
  bitAnd: 7,
  equality: 8,
  ordering: 9,
  shift: 10,
  additive: 11,
  multiplicative: 12,
  unary: 13,
  postfix: 14,
};

/** @param {RuleOrLiteral} rule */
export const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));

/** @param {Symbols} $ */
export const fullExpression = ($) => choice($._expression, $.comma_expression);

/** @param {Symbols} $ */
export const typeOrExpression = ($) => choice($.type_descriptor, $._expression);
