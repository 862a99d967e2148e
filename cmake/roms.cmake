# Our own ROMs, built from source into ${ROM_DIR}. Each roms/SYSTEM/roms.cmake lists its programs.
set(ROM_DIR ${CMAKE_BINARY_DIR}/roms)
file(MAKE_DIRECTORY ${ROM_DIR})
find_program(CA65 ca65 REQUIRED)
find_program(LD65 ld65 REQUIRED)
find_program(PASMO pasmo REQUIRED)
foreach(tool as ld nm objcopy)
    string(TOUPPER ${tool} name)
    find_program(MIPS_${name} NAMES mips-linux-gnu-${tool} mips64-elf-${tool} REQUIRED)
endforeach()

# Whatever lies beside a source file, or in its system's folder, may be included by it.
function(rom_inputs result source)
    get_filename_component(folder ${source} DIRECTORY)
    file(GLOB inputs CONFIGURE_DEPENDS ${folder}/*.inc ${folder}/*.asm ${CMAKE_CURRENT_LIST_DIR}/*.inc)
    set(${result} ${inputs} ${source} PARENT_SCOPE)
endfunction()

# A ROM named SYSTEM-demo is built into the program; the others are for the tests.
function(register_rom file)
    if(file MATCHES "^[a-z0-9]+-demo\\.")
        set_property(GLOBAL APPEND PROPERTY BUILTIN_ROMS ${ROM_DIR}/${file})
    else()
        set_property(GLOBAL APPEND PROPERTY TEST_ROMS ${ROM_DIR}/${file})
    endif()
endfunction()

# add_ca65_rom(snes-demo.sfc demo/main.s lorom.cfg [-D NAME=1 ...]) also writes the labels to snes-demo.sym.
function(add_ca65_rom file source layout)
    set(here ${CMAKE_CURRENT_LIST_DIR})
    get_filename_component(name ${file} NAME_WE)
    rom_inputs(inputs ${here}/${source})
    add_custom_command(
        OUTPUT ${ROM_DIR}/${file} ${ROM_DIR}/${name}.sym
        COMMAND ${CA65} -g -I ${here} ${ARGN} -o ${ROM_DIR}/${name}.o ${here}/${source}
        COMMAND ${LD65} -C ${here}/${layout} -Ln ${ROM_DIR}/${name}.sym -o ${ROM_DIR}/${file} ${ROM_DIR}/${name}.o
        DEPENDS ${inputs} ${here}/${layout}
        VERBATIM)
    register_rom(${file})
endfunction()

# add_pasmo_rom(sms-demo.sms demo/main.asm [--equ NAME=1 ...]) likewise.
function(add_pasmo_rom file source)
    set(here ${CMAKE_CURRENT_LIST_DIR})
    get_filename_component(name ${file} NAME_WE)
    get_filename_component(folder ${here}/${source} DIRECTORY)
    rom_inputs(inputs ${here}/${source})
    add_custom_command(
        OUTPUT ${ROM_DIR}/${file} ${ROM_DIR}/${name}.sym
        COMMAND ${PASMO} -I ${here} -I ${folder} ${ARGN} --bin ${here}/${source} ${ROM_DIR}/${file} ${ROM_DIR}/${name}.sym
        DEPENDS ${inputs}
        VERBATIM)
    register_rom(${file})
endfunction()

# add_mips_rom(n64-demo.z64 demo/main.s rom.ld [--defsym NAME=1 ...]) likewise, and keeps n64-demo.elf, with line numbers.
function(add_mips_rom file source layout)
    set(here ${CMAKE_CURRENT_LIST_DIR})
    get_filename_component(name ${file} NAME_WE)
    get_filename_component(folder ${here}/${source} DIRECTORY)
    rom_inputs(inputs ${here}/${source})
    set(stem ${ROM_DIR}/${name})
    add_custom_command(
        OUTPUT ${ROM_DIR}/${file} ${stem}.sym ${stem}.elf
        COMMAND ${MIPS_AS} --gdwarf-4 -EB -march=vr4300 -mabi=o64 -G0 --fatal-warnings -I ${here} -I ${folder} ${ARGN}
                -o ${stem}.o ${here}/${source}
        COMMAND ${MIPS_LD} -EB -T ${here}/${layout} -o ${stem}.elf ${stem}.o
        COMMAND ${MIPS_OBJCOPY} -O binary ${stem}.elf ${ROM_DIR}/${file}
        COMMAND ${CMAKE_COMMAND} -DNM=${MIPS_NM} -DELF=${stem}.elf -DOUTPUT=${stem}.sym
                -P ${CMAKE_SOURCE_DIR}/cmake/elf_labels.cmake
        DEPENDS ${inputs} ${here}/${layout} ${CMAKE_SOURCE_DIR}/cmake/elf_labels.cmake
        VERBATIM)
    register_rom(${file})
endfunction()

file(GLOB rom_lists CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/roms/*/*.cmake)
foreach(rom_list ${rom_lists})
    include(${rom_list})
endforeach()

get_property(builtin_roms GLOBAL PROPERTY BUILTIN_ROMS)
set(builtin_files ${builtin_roms})
list(TRANSFORM builtin_roms REPLACE "\\.[a-z0-9]+$" ".sym" OUTPUT_VARIABLE builtin_symbols)
list(APPEND builtin_files ${builtin_symbols})
set(BUILTIN_ROMS_SOURCE ${CMAKE_BINARY_DIR}/builtin_roms.c)
add_custom_command(
    OUTPUT ${BUILTIN_ROMS_SOURCE}
    COMMAND ${CMAKE_COMMAND} -DTABLE=builtin_roms -DOUTPUT=${BUILTIN_ROMS_SOURCE} "-DFILES=${builtin_files}"
            -P ${CMAKE_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${builtin_files} ${CMAKE_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)

if(VBLANK_TESTS)
    get_property(test_roms GLOBAL PROPERTY TEST_ROMS)
    add_custom_target(test_roms ALL DEPENDS ${test_roms})
endif()
