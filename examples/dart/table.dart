// Writes a multiplication table: table OUTPUT ROWS

import 'dart:io';

/// How rows are put together. It is fixed when a snapshot is compiled.
const style = String.fromEnvironment('style', defaultValue: 'buffer');

const columns = 200;

String rowFromBuffer(int row) {
  final text = StringBuffer();
  for (var column = 1; column <= columns; column++) {
    text
      ..write(row * column)
      ..write(',');
  }
  return text.toString();
}

/// Copies the row for every cell, so it makes far more garbage.
String rowFromConcatenation(int row) {
  var text = '';
  for (var column = 1; column <= columns; column++) {
    text = '$text${row * column},';
  }
  return text;
}

/// Lines the cells up, so the file is larger.
String paddedRow(int row) => [
  for (var column = 1; column <= columns; column++)
    '${row * column},'.padLeft(10),
].join();

void main(List<String> arguments) {
  final rows = arguments.length == 2 ? int.tryParse(arguments[1]) : null;
  final makeRow = switch (style) {
    'buffer' => rowFromBuffer,
    'concat' => rowFromConcatenation,
    'padded' => paddedRow,
    _ => throw UnsupportedError('unknown style: $style'),
  };
  if (rows == null) {
    stderr.writeln('usage: table OUTPUT ROWS');
    exit(2);
  }
  final lines = [for (var row = 1; row <= rows; row++) makeRow(row)];
  File(arguments[0]).writeAsStringSync(lines.join('\n'));
}
