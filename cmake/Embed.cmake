# Writes the bytes of the file INPUT to OUTPUT as a list of C++ numbers.
file(READ "${INPUT}" digits HEX)
string(REGEX REPLACE ".." "0x\\0," numbers "${digits}")
file(WRITE "${OUTPUT}" "${numbers}\n")
