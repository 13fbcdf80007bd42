vim.filetype.add({
  extension = {
    cl = function(_, buffer)
      return require('cllint.filetype').of_cl_file(buffer)
    end,
    clh = 'opencl',
    ocl = 'opencl',
    opencl = 'opencl',
  },
})
