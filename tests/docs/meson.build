test('manual', find_program('python3'), args: ['-B', files('test_manual.py')])
